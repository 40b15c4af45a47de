// For a program that `build-counting` builds.

#include <stdio.h>
#include <stdlib.h>

static long atomics_run;
static int failures;

#ifdef __cplusplus
extern "C"
#endif
    void
    count_atomic(void) {
#ifdef __x86_64__
  __asm__ volatile("lock incq %0" : "+m"(atomics_run));
#else
  __atomic_store_n(&atomics_run, atomics_run + 1, __ATOMIC_RELAXED);
#endif
}

#define EXPECT(condition)                                                      \
  ((condition) ? 0 : (printf("line %d: %s\n", __LINE__, #condition), ++failures))

// Runs a statement, which must make this many atomics.
#define ATOMICS(least, most, ...)                                              \
  do {                                                                         \
    *(volatile long *)&atomics_run = 0;                                        \
    __asm__ volatile("" ::: "memory");                                         \
    __VA_ARGS__;                                                               \
    __asm__ volatile("" ::: "memory");                                         \
    long counted = *(volatile long *)&atomics_run;                             \
    if (counted < (least) || counted > (most))                                 \
      printf("line %d: %ld atomics\n", __LINE__, counted), ++failures;         \
  } while (0)

#define REDUCTION _Pragma("clang atomic combine(reduction)")
#define APART __attribute__((noinline))
#define EACH for (long i = 0; i < n; i++)

// A function that the optimiser can know nothing of.
#define OPAQUE __attribute__((weak, noinline))

enum { N = 100000, BINS = 64, FEW = N / 4 };
