// Times one parallel loop. A program includes this and defines the functions
// declared below.
//
// Usage: PROGRAM THREADS LENGTH [ELEMENTS [TURNS]]. The elements are passed to
// update(), LENGTH at a time. It prints the seconds and then the result.
//
// With TURNS, it splits the elements into that many parts, and prints each
// part's seconds. It stops itself before each, so that another program can have
// a turn.
//
// Each thread passes its own share, unless the program first defines
//   WORKSHARING  all threads pass all the elements, to an `omp for`; or
//   OWN_THREADS  one thread does, to a library that has threads of its own.
//
// -DOPTIONS=... is what `#pragma clang atomic` says at ATOMIC_OPTIONS.
// -DBY_HAND, -DQUEUE and -DREDUCTION pick a program's other versions.

#include <omp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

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

static int threads;
static long elements;

// Makes the input, and touches all memory that update() will.
static void prepare(void);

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

// Zeroed memory for a rewrite's private array. A large one is on huge pages, as
// atomcc's is.
static inline void *private_array(size_t bytes) {
  const size_t HUGE_PAGE = 2 << 20;
  if (bytes <= HUGE_PAGE / 8)
    return calloc(bytes, 1);
  bytes = __builtin_align_up(bytes, HUGE_PAGE);
  void *array = aligned_alloc(HUGE_PAGE, bytes);
  madvise(array, bytes, MADV_HUGEPAGE);
  return __builtin_memset(array, 0, bytes);
}

// Adds a private array to the shared one. Threads start at different cells.
#define MERGE(shared, own, count)                                              \
  for (long step = 0, cell = (long)(count) * omp_get_thread_num() / threads;   \
       step < (count); step++, cell = cell + 1 < (count) ? cell + 1 : 0)       \
    if ((own)[cell])                                                           \
  __atomic_fetch_add(&(shared)[cell], (own)[cell], __ATOMIC_RELAXED)

static void update_range(long begin, long end, long length) {
  for (long at = begin; at < end; at += length)
    update(at, end - at < length ? end : at + length);
}

static double time_updates(long begin, long end, long length) {
  double seconds = 0;
#if defined OWN_THREADS && !defined REDUCTION
  seconds -= omp_get_wtime();
  update_range(begin, end, length);
  seconds += omp_get_wtime();
#else
#pragma omp parallel num_threads(threads)
  {
#pragma omp barrier
#pragma omp master
    seconds -= omp_get_wtime();
#pragma omp barrier
#if defined WORKSHARING || defined REDUCTION
    update_range(begin, end, length);
#else
    long thread = omp_get_thread_num(), count = end - begin;
    update_range(begin + count * thread / threads,
                 begin + count * (thread + 1) / threads, length);
#endif
#pragma omp barrier
#pragma omp master
    seconds += omp_get_wtime();
  }
#endif
  return seconds;
}

int main(int argc, char **argv) {
  threads = argc >= 3 ? atoi(argv[1]) : 0;
  long length = argc >= 3 ? atol(argv[2]) : 0;
  elements = argc >= 4 && atol(argv[3]) < ELEMENTS ? atol(argv[3]) : ELEMENTS;
  long turns = argc >= 5 ? atol(argv[4]) : 1;
  if (argc > 5 || threads < 1 || length < 1 || elements < 1 || turns < 1) {
    fprintf(stderr, "usage: %s THREADS LENGTH [ELEMENTS [TURNS]]\n", argv[0]);
    return 2;
  }
  prepare();
  for (long turn = 0; turn < turns; turn++) {
    if (argc == 5)
      raise(SIGSTOP);
    printf("%.9f ", time_updates(elements * turn / turns,
                                 elements * (turn + 1) / turns, length));
  }
  // The exit would disturb the other program's last turn.
  if (argc == 5)
    raise(SIGSTOP);
  printf("%.17g\n", result());
}
