// Each thread counts in a cell of its own. Unless -DPADDED is given, those
// share a cache line.

#define ELEMENTS (1L << 23)
#include "loop.h"

static struct {
#ifdef PADDED
  _Alignas(64)
#endif
      long value;
} counters[256] __attribute__((aligned(64)));

static void prepare(void) {}

static void update(long begin, long end) {
  long *own = &counters[omp_get_thread_num() % 256].value;
  for (long i = begin; i < end; i++)
    __atomic_fetch_add(own, 1, __ATOMIC_RELAXED);
}

static double result(void) {
  long all = 0;
  for (int thread = 0; thread < 256; thread++)
    all += counters[thread].value;
  return all;
}
