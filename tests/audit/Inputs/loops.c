// Each function's name starts with what it must hold, whichever compiler builds it: `native`,
// a CAS loop (`cas`), only compare-exchanges that are not retried (`lone`), or no atomic (`none`).

#define EXCHANGE(cell, seen, next) __atomic_compare_exchange_n(cell, seen, next, 0, 0, 0)
#define WEAKLY(cell, seen, next) __atomic_compare_exchange_n(cell, seen, next, 1, 0, 0)
#define LOAD(cell) __atomic_load_n(cell, __ATOMIC_RELAXED)

int native_add(int *cell) { return __atomic_fetch_add(cell, 3, __ATOMIC_SEQ_CST); }

long native_exchange(long *cell) { return __atomic_exchange_n(cell, 3, __ATOMIC_ACQUIRE); }

void native_spin(int *lock) {
  while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) {}
}

void cas_weak(long *cell) {
  long seen = LOAD(cell);
  while (!WEAKLY(cell, &seen, seen * 3)) {}
}

void cas_by_value(int *cell) {
  int seen = *cell, assumed;
  do {
    assumed = seen;
    seen = __sync_val_compare_and_swap(cell, assumed, assumed * 3);
  } while (seen != assumed);
}

void cas_maximum(int *cell, int value) {
  int seen = LOAD(cell);
  while (seen < value && !WEAKLY(cell, &seen, value)) {}
}

void cas_lock(int *lock) {
  while (!__sync_bool_compare_and_swap(lock, 0, 1))
    while (LOAD(lock)) {}
}

void cas_by_flag(int *cell) {
  int done = 0;
  while (!done) {
    int seen = LOAD(cell);
    if (EXCHANGE(cell, &seen, seen * 3))
      done = 1;
  }
}

void cas_in_a_loop(int *cells, int count) {
  for (int i = 0; i < count; i++) {
    int seen;
    do
      seen = LOAD(&cells[i]);
    while (!EXCHANGE(&cells[i], &seen, seen * 3));
  }
}

void cas_by_continue(int *cell, int *left) {
  for (;;) {
    int seen = LOAD(cell);
    if (!EXCHANGE(cell, &seen, seen * 3))
      continue;
    if (!--*left)
      return;
  }
}

int cas_with_few_tries(int *cell, int tries) {
  while (tries--)
    if (__sync_bool_compare_and_swap(cell, 0, 1))
      return 1;
  return 0;
}

int lone_once(int *cell) { return __sync_bool_compare_and_swap(cell, 0, 1); }

void lone_in_a_loop(int *cells, int *winners, int count) {
  for (int i = 0; i < count; i++)
    if (__sync_bool_compare_and_swap(&cells[i], 0, 1))
      winners[i] = 3;
}

void lone_with_results_stored(int *cells, int *results, int count) {
  for (int i = 0; i < count; i++)
    results[i] = __sync_val_compare_and_swap(&cells[i], 0, 1);
}

int lone_and_counted(int *cell, int count) {
  int wins = 0;
  for (int i = 0; i < count; i++)
    if (__sync_bool_compare_and_swap(cell, 0, 1))
      wins++;
  return wins;
}

int lone_with_an_error_exit(int *cells, volatile int *errors, int count) {
  for (int i = 0; i < count; i++)
    if (__sync_bool_compare_and_swap(&cells[i], 0, 1) && errors[i])
      return errors[i];
  return 0;
}

void lone_and_asserted(int *cells, int count) {
  for (int i = 0; i < count; i++)
    if (!__sync_bool_compare_and_swap(&cells[i], 0, 1))
      __builtin_trap();
}

void lone_before_a_wait(int *cell) {
  if (!__sync_bool_compare_and_swap(cell, 0, 1))
    while (LOAD(cell) != 2) {}
}

int none_plain(int *cell) { return ++*cell; }
