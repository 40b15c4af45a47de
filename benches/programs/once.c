// Adds to each cell once, in order or shuffled. No atomic can be saved.

#include "loop.h"

static uint32_t indices[ELEMENTS];
static int64_t storage[ELEMENTS];
int64_t *cells = storage;

static void prepare(void) {
  for (long i = 0; i < elements; i++) {
    indices[i] = cells[i] = i;
#ifdef SHUFFLED
    uint32_t other = random_bits() % (i + 1);
    indices[i] = indices[other];
    indices[other] = i;
#endif
  }
}

static void update(long begin, long end) {
  ATOMIC_OPTIONS
  int64_t *to = cells;
  for (long i = begin; i < end; i++)
    __atomic_fetch_add(&to[indices[i]], i & 7, __ATOMIC_RELAXED);
}

static double result(void) { return CHECKSUM(storage); }
