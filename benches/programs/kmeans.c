// A step of k-means: each point joins the count and the sum of its nearest
// centre.

#define WORKSHARING
#include "loop.h"

enum { CLUSTERS = 16, DIMENSIONS = 4 };

static float points[ELEMENTS][DIMENSIONS], centres[DIMENSIONS][CLUSTERS];
static int32_t all_counts[CLUSTERS];
static double all_sums[CLUSTERS * DIMENSIONS];

static void prepare(void) {
  for (int d = 0; d < DIMENSIONS; d++)
    for (int cluster = 0; cluster < CLUSTERS; cluster++)
      centres[d][cluster] = random_bits() % 256;
  for (long i = 0; i < elements; i++)
    for (int d = 0; d < DIMENSIONS; d++)
      points[i][d] = random_bits() % 256;
}

static inline int nearest(const float *point) {
  // The distances are whole numbers, with room for the cluster below them.
  int best = INT32_MAX;
  for (int cluster = 0; cluster < CLUSTERS; cluster++) {
    float distance = 0;
    for (int d = 0; d < DIMENSIONS; d++)
      distance += (point[d] - centres[d][cluster]) *
                  (point[d] - centres[d][cluster]);
    int key = (int)distance * CLUSTERS + cluster;
    best = key < best ? key : best;
  }
  return best % CLUSTERS;
}

#define ASSIGN(counts, sums, ATOMIC)                                           \
  for (long i = begin; i < end; i++) {                                         \
    int cluster = nearest(points[i]);                                          \
    ATOMIC counts[cluster]++;                                                  \
    for (int d = 0; d < DIMENSIONS; d++) {                                     \
      ATOMIC sums[cluster * DIMENSIONS + d] += points[i][d];                   \
    }                                                                          \
  }

int32_t *counts = all_counts;
double *sums = all_sums;

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(+ : all_counts, all_sums) nowait
  ASSIGN(all_counts, all_sums, )
}
#elif defined BY_HAND
static void update(long begin, long end) {
  int32_t own_counts[CLUSTERS] = {0};
  double own_sums[CLUSTERS * DIMENSIONS] = {0};
#pragma omp for nowait
  ASSIGN(own_counts, own_sums, )
  MERGE(counts, own_counts, CLUSTERS);
  MERGE(sums, own_sums, CLUSTERS * DIMENSIONS);
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  int32_t *to_counts = counts;
  double *to_sums = sums;
#pragma omp for nowait
  ASSIGN(to_counts, to_sums, PRAGMA(omp atomic))
}
#endif

static double result(void) { return CHECKSUM(all_counts) + CHECKSUM(all_sums); }
