// Adds to bins picked at random, of which the compiler does not know how many
// there are. With many, a private table cannot win and must get out of the way.

#include "loop.h"

#ifndef BINS
#define BINS (1 << 20)
#endif

static uint32_t indices[ELEMENTS], storage[BINS];
uint32_t *bins;

static void prepare(void) {
  for (long i = 0; i < ELEMENTS; i++)
    indices[i] = random_bits() % BINS;
  bins = storage;
  for (long i = 0; i < BINS; i++)
    bins[i] = 1;
}

static void update(long begin, long end) {
  ATOMIC_OPTIONS
  uint32_t *to = bins;
  for (long i = begin; i < end; i++)
    __atomic_fetch_add(&to[indices[i]], i & 7, __ATOMIC_RELAXED);
}

static double result(void) { return CHECKSUM(storage); }
