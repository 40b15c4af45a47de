// One round of Bellman-Ford's shortest paths: each edge offers its far end a
// distance, and the least offer stays.

#include "loop.h"

enum { VERTICES = 1 << 14, FARTHEST = 1 << 20 };

static struct edge {
  uint16_t from, to, length;
} edges[ELEMENTS];
static uint32_t distance[VERTICES];
uint32_t next[VERTICES];

static void prepare(void) {
  for (int vertex = 0; vertex < VERTICES; vertex++)
    next[vertex] = distance[vertex] = random_bits() % FARTHEST;
  for (long i = 0; i < elements; i++) {
    uint32_t bits = random_bits();
    edges[i] =
        (struct edge){i * VERTICES / ELEMENTS, bits % VERTICES, bits >> 16};
  }
}

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(min : next)
  for (long i = begin; i < end; i++) {
    uint32_t offer = distance[edges[i].from] + edges[i].length;
    if (offer < next[edges[i].to])
      next[edges[i].to] = offer;
  }
}
#elif defined BY_HAND
static void update(long begin, long end) {
  for (long i = begin; i < end; i++) {
    uint32_t offer = distance[edges[i].from] + edges[i].length;
    uint32_t *best = &next[edges[i].to];
    uint32_t seen = __atomic_load_n(best, __ATOMIC_RELAXED);
    while (offer < seen &&
           !__atomic_compare_exchange_n(best, &seen, offer, 1, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
      ;
  }
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  for (long i = begin; i < end; i++) {
    uint32_t offer = distance[edges[i].from] + edges[i].length;
    uint32_t *best = &next[edges[i].to];
#pragma omp atomic compare
    *best = offer < *best ? offer : *best;
  }
}
#endif

static double result(void) { return CHECKSUM(next); }
