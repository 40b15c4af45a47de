// Times one parallel loop. A program includes this and defines the functions
// declared below.
//
// Usage: PROGRAM THREADS LENGTH. Each thread passes its share of the elements
// to update(), LENGTH at a time. It prints the seconds and then the result.
//
// -DOPTIONS=... is what `#pragma clang atomic` says at ATOMIC_OPTIONS.
// -DBY_HAND and -DREDUCTION pick a program's other versions.

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef ELEMENTS
#define ELEMENTS (1L << 21)
#endif

#define PRAGMA(words) _Pragma(#words)
#define EXPANDED_PRAGMA(words) PRAGMA(words)
#ifdef __ATOMCC__
#define ATOMIC_OPTIONS EXPANDED_PRAGMA(clang atomic OPTIONS)
#else
#define ATOMIC_OPTIONS
#endif

// Makes the input, and touches all memory that update() will.
static void prepare(void);

// Under REDUCTION, all threads call this once, with the whole range.
__attribute__((noinline)) static void update(long begin, long end);

// The same in any order of updates: the programs' floating-point sums are
// exact.
static double result(void);

static inline uint32_t random_bits(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

// Gives neighbouring cells different weights, so that a misplaced update shows.
#define CHECKSUM(cells)                                                        \
  ({                                                                           \
    double sum = 0;                                                            \
    for (size_t i = 0; i < sizeof(cells) / sizeof *(cells); i++)               \
      sum += (double)(cells)[i] * (i % 251 + 1);                               \
    sum;                                                                       \
  })

static void update_share(long length) {
#ifdef REDUCTION
  (void)length;
  update(0, ELEMENTS);
#else
  long thread = omp_get_thread_num(), threads = omp_get_num_threads();
  long end = ELEMENTS * (thread + 1) / threads;
  for (long at = ELEMENTS * thread / threads; at < end; at += length)
    update(at, end - at < length ? end : at + length);
#endif
}

int main(int argc, char **argv) {
  int threads = argc == 3 ? atoi(argv[1]) : 0;
  long length = argc == 3 ? atol(argv[2]) : 0;
  if (threads < 1 || length < 1) {
    fprintf(stderr, "usage: %s THREADS LENGTH\n", argv[0]);
    return 2;
  }
  prepare();
  double seconds = 0;
#pragma omp parallel num_threads(threads)
  {
#pragma omp barrier
#pragma omp master
    seconds -= omp_get_wtime();
#pragma omp barrier
    update_share(length);
#pragma omp barrier
#pragma omp master
    seconds += omp_get_wtime();
  }
  printf("%.9f %.17g\n", seconds, result());
}
