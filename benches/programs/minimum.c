// The smallest of many floats, kept in one shared cell.

#include "loop.h"

static float values[ELEMENTS];
float smallest = __builtin_inff();

static void prepare(void) {
  for (long i = 0; i < elements; i++)
    values[i] = (int32_t)random_bits();
}

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(min : smallest)
  for (long i = begin; i < end; i++)
    smallest = values[i] < smallest ? values[i] : smallest;
}
#elif defined BY_HAND
static void update(long begin, long end) {
  for (long i = begin; i < end; i++) {
    float seen;
    __atomic_load(&smallest, &seen, __ATOMIC_RELAXED);
    while (values[i] < seen &&
           !__atomic_compare_exchange(&smallest, &seen, &values[i], 1,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      ;
  }
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  for (long i = begin; i < end; i++) {
    float value = values[i];
#pragma omp atomic compare
    smallest = value < smallest ? value : smallest;
  }
}
#endif

static double result(void) { return smallest; }
