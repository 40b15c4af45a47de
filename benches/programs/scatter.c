// Adds to cells picked at random, of which the compiler does not know how many
// there are.

#ifndef ELEMENTS
#define ELEMENTS (1L << 24)
#endif
#include "loop.h"

#ifndef CELLS
#define CELLS (1 << 12)
#endif
#ifndef CELL
#define CELL int64_t
#endif

static uint32_t indices[ELEMENTS];
static CELL storage[CELLS];
CELL *cells = storage;

static void prepare(void) {
  for (long i = 0; i < elements; i++)
    indices[i] = random_bits() % CELLS;
  for (long i = 0; i < CELLS; i++)
    cells[i] = 1;
}

#define TERM(i) ((CELL)((i) & 7))

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(+ : storage)
  for (long i = begin; i < end; i++)
    storage[indices[i]] += TERM(i);
}
#elif defined BY_HAND
static void update(long begin, long end) {
  CELL *to = cells, *own = private_array(sizeof storage);
#pragma unroll 8
  for (long i = begin; i < end; i++)
    own[indices[i]] += TERM(i);
  MERGE(to, own, CELLS);
  free(own);
}
#elif defined QUEUE
// The addresses are easy to compute ahead, so this needs no queue in memory.
static void update(long begin, long end) {
  enum { AHEAD = 24 };
  CELL *to = cells;
  for (long i = begin; i < end; i++) {
    if (i + AHEAD < end)
      __builtin_prefetch(&to[indices[i + AHEAD]], 1);
    __atomic_fetch_add(&to[indices[i]], TERM(i), __ATOMIC_RELAXED);
  }
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  CELL *to = cells;
  for (long i = begin; i < end; i++)
    __atomic_fetch_add(&to[indices[i]], TERM(i), __ATOMIC_RELAXED);
}
#endif

static double result(void) { return CHECKSUM(storage); }
