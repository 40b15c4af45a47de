// Measures the costs in X86.td, in cycles, with one thread on a cached line:
//   clang-22 -O2 measure.c -o measure && ./measure

#include <stdio.h>
#include <time.h>

enum { ROUNDS = 200, STEPS = 100000 };

static _Alignas(16) long cell[2];

// Nanoseconds for one step, at best. `x` carries a result into the next step.
#define TIME(step)                                                             \
  ({                                                                           \
    double best = 1e9;                                                         \
    for (int round = 0; round < ROUNDS; round++) {                             \
      struct timespec start, end;                                              \
      long x = 1;                                                              \
      clock_gettime(CLOCK_MONOTONIC, &start);                                  \
      for (int i = 0; i < STEPS; i++) {                                        \
        step;                                                                  \
        __asm__ volatile("" : "+r"(x));                                        \
      }                                                                        \
      clock_gettime(CLOCK_MONOTONIC, &end);                                    \
      double took =                                                            \
          (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);   \
      best = took < best ? took : best;                                        \
    }                                                                          \
    best / STEPS;                                                              \
  })

#define REPORT(name, independent, chained)                                     \
  printf("%-14s throughput %4.1f  latency %4.1f\n", name,                      \
         TIME(independent) / cycle, TIME(chained) / cycle)

#define ADD(by) __atomic_fetch_add(cell, by, __ATOMIC_RELAXED)
#define NAND(by) __atomic_fetch_nand(cell, by, __ATOMIC_RELAXED)
#define NAND128(by) __sync_fetch_and_nand((__int128 *)cell, by)
#define LOAD(at) __atomic_load_n(cell + (at), __ATOMIC_RELAXED)

__attribute__((target("cx16"))) int main(void) {
  // A multiplication takes 3 cycles on every recent x86.
  double cycle = TIME(x *= x) / 3;
  REPORT("locked", ADD(1), x = ADD(x));
  REPORT("loop", NAND(5), x = NAND(x));
  REPORT("128-bit loop", NAND128(5), x = NAND128(x));
  cell[0] = cell[1] = 0;
  REPORT("load", LOAD(0), x = LOAD(x));
}
