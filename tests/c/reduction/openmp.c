// One accumulator serves a whole worksharing loop under any schedule, and a barrier finds it empty.

// RUN: %S/Inputs/build-counting %t %s -O2 -fopenmp && env OMP_NUM_THREADS=2 OMP_SCHEDULE=dynamic,3 KMP_BLOCKTIME=0 %t

#include "Inputs/counting.h"
#include <omp.h>

long bins[BINS], total;
OPAQUE int key(long i) { return i % BINS; }

#define PRAGMA(text) _Pragma(#text)
#define SCHEDULED(name, ...)                                                   \
  APART void name(long *bins, long *total, long n) {                           \
    REDUCTION                                                                  \
    PRAGMA(omp parallel for schedule(__VA_ARGS__))                             \
    EACH {                                                                     \
      PRAGMA(omp atomic) bins[key(i)]++;                                       \
      PRAGMA(omp atomic) ++*total;                                             \
    }                                                                          \
  }
SCHEDULED(whole, static)
SCHEDULED(chunked, static, 7)
SCHEDULED(dynamic, dynamic, 64)
SCHEDULED(single, monotonic : dynamic)
SCHEDULED(guided, guided)
SCHEDULED(runtime, runtime)

// Asking for a chunk implies no flush, so `on` needs none either.
APART void merely_on(long *bins, long *total, long n) {
#pragma omp parallel for schedule(dynamic, 64)
  EACH {
#pragma clang atomic combine(on)
    __atomic_fetch_add(&bins[i * 5 % BINS], 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(total, 1, __ATOMIC_RELAXED);
  }
}

OPAQUE long peek(void) { return total; }
APART static void meet(void) {
#pragma omp barrier
}

APART void phases(long n) {
#pragma omp parallel
  {
    REDUCTION
    for (int round = 1; round <= key(4); round++) {
#pragma omp for schedule(dynamic, 16) nowait
      EACH __sync_fetch_and_add(&total, 1);
#pragma omp barrier
      EXPECT(peek() == round * n);
      meet();
    }
    for (int round = 1; round <= key(4); round++) {
      for (long i = omp_get_thread_num(); i < n; i += omp_get_num_threads())
        __sync_fetch_and_add(&total, 1);
      meet();
      EXPECT(peek() == (4 + round) * n);
      meet();
    }
  }
}

// Such a region is inlined in its caller's loop, which is not covered.
APART void serial(long n) {
  for (int round = 1; round <= key(4); round++) {
#pragma omp parallel for if (0)
    EACH {
      REDUCTION
      __sync_fetch_and_add(&total, 1);
    }
    EXPECT(peek() == round * n);
  }
}

int main(void) {
  void (*const loops[])(long *, long *, long) = {whole, chunked, dynamic, single, guided, runtime, merely_on};
  enum { COUNT = sizeof loops / sizeof *loops, TRIPS = N / BINS * BINS };
  for (int i = 0; i < COUNT; i++)
    ATOMICS(2, FEW, loops[i](bins, &total, TRIPS));
  EXPECT(total == COUNT * TRIPS && bins[9] == COUNT * TRIPS / BINS);
  total = 0;
  ATOMICS(8, 16, phases(N));
  total = 0;
  ATOMICS(4, 4, serial(N));
  return failures;
}
