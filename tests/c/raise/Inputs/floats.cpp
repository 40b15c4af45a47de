// Minima and maxima of floating-point numbers that are written as comparisons.

#include "loop.h"

#define LOOP(name)                                                                                 \
  template <class T> long name(T *p, T v) {                                                        \
    T old = load(p);
template <class T> T load(T *p) {
  T value;
  __atomic_load(p, &value, __ATOMIC_RELAXED);
  return value;
}
#define SWAP(value) ({ T next = value; __atomic_compare_exchange(p, &old, &next, true, 0, 0); })

LOOP(choose_least) while (!SWAP(old < v ? old : v)) {} return digest(old); }
LOOP(choose_negated) while (!SWAP(!(v <= old) ? v : old)) {} return digest(old); }
LOOP(choose_new) T it; do { it = old; if (v >= it) it = v; } while (!SWAP(it)); return digest(it); }
LOOP(choose_rotated) T it = old > v ? old : v; while (!SWAP(it)) it = old > v ? old : v; return digest(old); }
LOOP(least) while (v < old && !SWAP(v)) {} return digest(old); }
LOOP(greatest_did_i_win) bool won = false; while (old < v && !(won = SWAP(v))) {} return won; }
LOOP(greatest_tested_first) if (old >= v) return 7; while (!SWAP(v)) if (old >= v) return 7; return digest(old); }
LOOP(greatest_by_call) while (old < v && !SWAP(__builtin_elementwise_maxnum(old, v))) {} return digest(old); }
LOOP(least_ties) while (v <= old) if (SWAP(v)) return 1; return 0; }
LOOP(least_of_constant) while (old > T(1.5) && !SWAP(1.5)) {} return digest(old); }
LOOP(constant_by_call) while (old < 1 && !SWAP(__builtin_elementwise_maxnum(old, T(1)))) {} return digest(old); }
LOOP(least_if_changed) for (T it; (it = old < v ? old : v) != old && !SWAP(it);) {} return digest(old); }
LOOP(choose_nan_first) while (!SWAP(__builtin_isnan(v) ? v : __builtin_isnan(old) ? old : v < old ? old : v)) {} return digest(old); }
LOOP(least_or_over_nan) while ((old != old || v < old) && !SWAP(v)) {} return digest(old); }

// Each of these is a step away from a loop above, and is no atomicrmw.

LOOP(not_magnitude) while (__builtin_elementwise_abs(old) < v && !SWAP(v)) {} return digest(old); }
LOOP(not_other_value) while (old < v && !SWAP(v / 2)) {} return digest(old); }
LOOP(not_if_unequal) while (old != v && !SWAP(v)) {} return digest(old); }
LOOP(not_two_tests) while (old < v && old != 1 && !SWAP(v)) {} return digest(old); }
LOOP(not_tested_once) if (old < v) while (!SWAP(v)) {} return digest(old); }
LOOP(not_opposed) while (old < v && !SWAP(__builtin_elementwise_minnum(old, v))) {} return digest(old); }
LOOP(not_wider_operand) long double w = v + 1e-9L; while (old < w && !SWAP(w)) {} return digest(old); }
LOOP(not_alike_on_retry) T it = old > v ? old : v; while (!SWAP(it)) it = old < v ? old : v; return digest(old); }

template <class T> const Loop<T> loops[] = {
    NAMED(WRITES, choose_least),          NAMED(WRITES_GREATEST, choose_negated),
    NAMED(WRITES_GREATEST, choose_new),   NAMED(WRITES_GREATEST, choose_rotated),
    NAMED(KEEPS_LEAST, least),            NAMED(KEEPS_GREATEST, greatest_did_i_win),
    NAMED(KEEPS_GREATEST, greatest_tested_first), NAMED(KEEPS_GREATEST, greatest_by_call),
    NAMED(WRITES, least_ties),            NAMED(WRITES, least_of_constant),
    NAMED(KEEPS_GREATEST, constant_by_call), NAMED(KEEPS_LEAST, least_if_changed),
#ifndef NEAR_MISSES
    NAMED(WRITES_GREATEST, choose_nan_first), NAMED(KEEPS_LEAST, least_or_over_nan),
#else
    NAMED(NEAR_MISS, not_magnitude),      NAMED(NEAR_MISS, not_other_value),
    NAMED(NEAR_MISS, not_if_unequal),     NAMED(NEAR_MISS, not_two_tests),
    NAMED(NEAR_MISS, not_tested_once),    NAMED(NEAR_MISS, not_opposed),
    NAMED(NEAR_MISS, not_wider_operand),  NAMED(NEAR_MISS, not_alike_on_retry),
#endif
};

#ifdef __AMDGCN__
const void *instances = loops<float>;
#else
#include "driver.h"
template <class... Types> void check_each() { (check(loops<Types>), ...); }
int main() { check_each<TYPES>(); }
#endif
