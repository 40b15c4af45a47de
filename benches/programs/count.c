// Counts the elements that pass a test. Half do, in no pattern.

#include "loop.h"

static int32_t values[ELEMENTS];
long passed;

static void prepare(void) {
  for (long i = 0; i < elements; i++)
    values[i] = random_bits();
}

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(+ : passed)
  for (long i = begin; i < end; i++)
    passed += values[i] > 0;
}
#elif defined BY_HAND
static void update(long begin, long end) {
  long count = 0;
  for (long i = begin; i < end; i++)
    count += values[i] > 0;
  __atomic_fetch_add(&passed, count, __ATOMIC_RELAXED);
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  for (long i = begin; i < end; i++)
    if (values[i] > 0)
      __atomic_fetch_add(&passed, 1, __ATOMIC_RELAXED);
}
#endif

static double result(void) { return passed; }
