// Integer CAS loops. Each updates *p with v, and returns what its caller could learn.

// The cross compilers come without a C++ library.
#if __has_include(<atomic>)
#include <algorithm>
#include <atomic>
#endif

#define PRAGMA(words) _Pragma(#words)
#define ANNOTATE(options) PRAGMA(clang atomic options)
#define LOOP(name)                                                                                 \
  template <class T> long name(T *p, T v) {                                                        \
    ANNOTATE(OPTIONS)
#define SWAP(old, new) __atomic_compare_exchange_n(p, &old, new, true, SUCCESS, __ATOMIC_RELAXED)
#define LOAD __atomic_load_n(p, __ATOMIC_RELAXED)
#ifndef OPTIONS
#define OPTIONS lowering(auto)
#endif
#ifndef SUCCESS
#define SUCCESS __ATOMIC_RELAXED
#endif

template <class T> bool swap_by_value(T *p, T old, T next) {
  ANNOTATE(OPTIONS)
  return __sync_bool_compare_and_swap(p, old, next);
}
template <class T> bool swap_by_reference(T &cell, const T &old, const T &next) {
  ANNOTATE(OPTIONS)
  return __sync_bool_compare_and_swap(&cell, old, next);
}
// No sum overflows in this type.
template <class T> unsigned long wide(T value) { return value; }

// These always write.

LOOP(add) T old = LOAD; while (!SWAP(old, wide(old) + v)) {} return old; }
LOOP(subtract) T old = *p, next; do next = wide(old) - v; while (!SWAP(old, next)); return next; }
LOOP(clear) T old; do old = *p; while (!swap_by_value<T>(p, old, old & ~v)); return old; }
LOOP(set) T old, next; do old = *p, next = v | old; while (!swap_by_reference(*p, old, next)); return next; }
LOOP(toggle)
  T old = *p, assumed;
  do assumed = old, old = __sync_val_compare_and_swap(p, assumed, assumed ^ v);
  while (old != assumed);
  return old;
}
LOOP(add_volatile)
  volatile T old, next;
  do old = *p, next = wide(old) + v; while (!swap_by_value(p, old, next));
  return next;
}
LOOP(add_until_done)
  T old = LOAD;
  for (bool done = false; !done;) done = SWAP(old, wide(old) + v);
  return old;
}
LOOP(set_until_done)
  T old, next;
  int done = 0;
  while (done == 0) {
    old = LOAD, next = old | v;
    if (swap_by_value(p, old, next)) done = 1;
  }
  return wide(old) * 3 + next;
}
LOOP(choose_least) T old = LOAD; while (!SWAP(old, old < v ? old : v)) {} return old; }
LOOP(choose_greatest)
  T old = LOAD, next;
  do { next = old; if (v >= next) next = v; } while (!SWAP(old, next));
  return next == old ? 1 : next;
}
LOOP(builtin_least)
  T old = LOAD, next;
  do next = __builtin_elementwise_min(v, old); while (!SWAP(old, next));
  return next;
}

// These write only if the operand wins, or for `ties` if it is equal too.

LOOP(least) T old = LOAD; while (v < old && !SWAP(old, v)) {} return old; }
LOOP(least_did_i_win)
  T old;
  bool won = false;
  do old = *p; while (old > v && !(won = swap_by_value(p, old, v)));
  return won;
}
LOOP(least_then_act)
  long result = -1;
  for (T old = *p; v < old; old = *p)
    if (swap_by_reference(*p, old, v)) { result = wide(old) - v; break; }
  return result;
}
LOOP(greatest_with_break)
  T old = *p, assumed;
  do {
    assumed = old;
    if (assumed >= v) break;
    old = __sync_val_compare_and_swap(p, assumed, v);
  } while (assumed != old);
  return old;
}
LOOP(least_tested_first)
  T old = LOAD;
  if (old <= v) return 7;
  while (!SWAP(old, v))
    if (old <= v) return 7;
  return old;
}
LOOP(least_if_changed)
  for (T old = LOAD;;) {
    T next = old < v ? old : v;
    if (next == old) return next;
    if (SWAP(old, next)) return ~old;
  }
}
LOOP(greatest_until_done)
  bool done = false, won = false;
  while (!done) {
    T old = LOAD;
    if (old < v) done = won = SWAP(old, v);
    else done = true;
  }
  return won;
}
LOOP(least_after_acquire)
  T desired = v, old = __atomic_load_n(p, __ATOMIC_ACQUIRE);
  while (v < old && !__atomic_compare_exchange(p, &old, &desired, false, 0, 0)) {}
  return old;
}
LOOP(least_of_constant) T old = LOAD; while (old > 5 && !SWAP(old, 5)) {} return old; }
LOOP(least_ties)
  for (T old = LOAD; v <= old;)
    if (SWAP(old, v)) return 1;
  return 0;
}

#if __has_include(<atomic>)
LOOP(library_greatest) T old = LOAD; while (!SWAP(old, std::max(old, v))) {} return old; }
LOOP(greatest_of_atomic)
  auto &cell = reinterpret_cast<std::atomic<T> &>(*p);
  T old = cell;
  while (old < v && !cell.compare_exchange_weak(old, v)) {}
  return old;
}
LOOP(greatest_by_functor)
  auto less = [](const T &a, const T &b) { return a < b; };
  auto *cell = reinterpret_cast<std::atomic<T> *>(p);
  T old;
  bool won = false;
  do old = cell->load(); while (less(old, v) && !(won = atomic_compare_exchange_weak(cell, &old, v)));
  return wide(old) * 2 + won;
}
#endif

// Each of these is a step away from a loop above, and is no atomicrmw.

LOOP(not_reversed) T old = LOAD; while (!SWAP(old, wide(v) - old)) {} return old; }
LOOP(not_bounded) T old = LOAD; while (old < v && !SWAP(old, old + 1)) {} return old; }
LOOP(not_other_value) T old = LOAD; while (v < old && !SWAP(old, v ^ 1)) {} return old; }
LOOP(not_if_unequal) T old = LOAD; while (v != old && !SWAP(old, v)) {} return old; }
LOOP(not_two_tests) T old = LOAD; while (v < old && old != 1 && !SWAP(old, v)) {} return old; }
LOOP(not_tested_once) T old = LOAD; if (v < old) while (!SWAP(old, v)) {} return old; }
LOOP(not_tested_late) T old = LOAD; while (!SWAP(old, v) && v < old) {} return old; }
LOOP(not_low_bits) T old = LOAD; while ((old & 15) > v && !SWAP(old, v)) {} return old; }
LOOP(not_wider_operand) T old = LOAD; __int128 w = v + __int128(300); while (w < old && !SWAP(old, w)) {} return old; }
LOOP(not_chosen_operand) T old = LOAD; while (!SWAP(old, wide(old) + (old < v ? 1 : 2))) {} return old; }
LOOP(not_stale_test) T old = LOAD, first = old; while (v < first && !SWAP(old, v)) {} return old; }
LOOP(not_done_on_failure)
  T old = LOAD;
  for (bool done = false, last = false; !done; last = true) done = SWAP(old, old | v) || last;
  return old;
}
LOOP(not_counted)
  T old = LOAD;
  long failures = 0;
  while (v < old && !SWAP(old, v)) failures++;
  return failures;
}
