// The gradient of a linear classifier over sparse rows of uneven length, and a
// count of the rows that it gets right. Some features are far commoner than
// others.

#ifndef ELEMENTS
#define ELEMENTS (1L << 19)
#endif
#define WORKSHARING
#include "loop.h"

enum { FEATURES = 1 << 14, LONGEST_ROW = 24 };

static int32_t starts[ELEMENTS + 1], columns[ELEMENTS * LONGEST_ROW];
static float values[ELEMENTS * LONGEST_ROW], labels[ELEMENTS];
static float weights[FEATURES], all_slopes[FEATURES];
static long all_correct;

static void prepare(void) {
  for (int feature = 0; feature < FEATURES; feature++) {
    weights[feature] = (int)(random_bits() % 9) - 4;
    all_slopes[feature] = 1;
  }
  for (long row = 0; row < elements; row++) {
    labels[row] = random_bits() % 2 ? 1 : -1;
    starts[row + 1] = starts[row] + 4 + random_bits() % (LONGEST_ROW - 3);
    for (int at = starts[row]; at < starts[row + 1]; at++) {
      uint32_t bits = random_bits();
      columns[at] = bits % FEATURES >> bits / FEATURES % 8;
      values[at] = 1 + (bits >> 30);
    }
  }
}

#define DESCEND(slopes, correct, ATOMIC)                                       \
  for (long row = begin; row < end; row++) {                                   \
    int first = starts[row], last = starts[row + 1];                           \
    float score = 0, label = labels[row];                                      \
    for (int at = first; at < last; at++)                                      \
      score += weights[columns[at]] * values[at];                              \
    ATOMIC correct += score * label > 0;                                       \
    float error = label - (score > 0) + (score < 0) + label;                   \
    for (int at = first; at < last; at++) {                                    \
      ATOMIC slopes[columns[at]] += error * values[at];                        \
    }                                                                          \
  }

float *slopes = all_slopes;
long *correct = &all_correct;

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for schedule(dynamic, 64) reduction(+ : all_slopes, all_correct)
  DESCEND(all_slopes, all_correct, )
}
#elif defined BY_HAND
static void update(long begin, long end) {
  float own_slopes[FEATURES] = {0};
  long own_correct = 0;
#pragma omp for schedule(dynamic, 64) nowait
  DESCEND(own_slopes, own_correct, )
  MERGE(slopes, own_slopes, FEATURES);
  __atomic_fetch_add(correct, own_correct, __ATOMIC_RELAXED);
#pragma omp barrier
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  float *to_slopes = slopes;
  long *to_correct = correct;
#pragma omp for schedule(dynamic, 64)
  DESCEND(to_slopes, *to_correct, PRAGMA(omp atomic))
}
#endif

static double result(void) { return CHECKSUM(all_slopes) + all_correct; }
