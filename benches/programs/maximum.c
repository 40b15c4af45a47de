// The largest of many numbers, kept in one shared cell.

#include "loop.h"

static uint32_t values[ELEMENTS];
uint32_t largest;

static void prepare(void) {
  for (long i = 0; i < elements; i++)
#ifdef RISING
    // The worst case: on one thread, every update writes.
    values[i] = i;
#else
    values[i] = random_bits();
#endif
}

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(max : largest)
  for (long i = begin; i < end; i++)
    largest = largest < values[i] ? values[i] : largest;
}
#elif defined BY_HAND
static void update(long begin, long end) {
  for (long i = begin; i < end; i++) {
    uint32_t seen = __atomic_load_n(&largest, __ATOMIC_RELAXED);
    while (seen < values[i] &&
           !__atomic_compare_exchange_n(&largest, &seen, values[i], 1,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      ;
  }
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  for (long i = begin; i < end; i++) {
    uint32_t value = values[i];
#pragma omp atomic compare
    largest = largest < value ? value : largest;
  }
}
#endif

static double result(void) { return largest; }
