// As loops.c, for atomics that are calls to a library.

typedef unsigned __int128 Wide;

Wide native_add(Wide *cell) { return __atomic_fetch_add(cell, 3, __ATOMIC_SEQ_CST); }

void cas_by_result(Wide *cell, Wide seen) {
  while (!__atomic_compare_exchange_n(cell, &seen, seen * 3, 1, 0, 0)) {}
}

void cas_by_value(Wide *cell, Wide seen) {
  Wide assumed;
  do {
    assumed = seen;
    __atomic_compare_exchange_n(cell, &seen, assumed * 3, 0, 0, 0);
  } while (seen != assumed);
}

int lone_once(Wide *cell, Wide *seen) { return __atomic_compare_exchange_n(cell, seen, 1, 0, 0, 0); }

void lone_in_a_loop(Wide *cells, int *winners, int count) {
  for (int i = 0; i < count; i++) {
    Wide seen = 0;
    if (__atomic_compare_exchange_n(&cells[i], &seen, 1, 0, 0, 0))
      winners[i] = 3;
  }
}
