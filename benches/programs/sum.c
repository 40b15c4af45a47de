// A floating-point sum into one shared cell.

#include "loop.h"

#ifndef REAL
#define REAL double
#endif

static REAL values[ELEMENTS];
REAL total;

// So small that even a float holds their sum exactly.
static void prepare(void) {
  for (long i = 0; i < elements; i++)
    values[i] = 1 + random_bits() % 4;
}

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for simd reduction(+ : total) simdlen(8)
  for (long i = begin; i < end; i++)
    total += values[i];
}
#elif defined BY_HAND && defined WAITING
static void update(long begin, long end) {
  for (long i = begin; i < end; i++)
    for (int pauses = 32;; pauses *= pauses < 1024 ? 2 : 1) {
      REAL value = values[i], seen, sum;
      __atomic_load(&total, &seen, __ATOMIC_RELAXED);
      sum = seen + value;
      if (__atomic_compare_exchange(&total, &seen, &sum, 0, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
        break;
#pragma GCC unroll 1
      for (int left = pauses; left; left--)
#ifdef __x86_64__
        __builtin_ia32_pause();
#else
        __asm__ volatile("isb");
#endif
    }
}
#elif defined BY_HAND
static void update(long begin, long end) {
  REAL sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
  for (long i = begin; i < end; i++)
    sum += values[i];
#pragma omp atomic
  total += sum;
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  for (long i = begin; i < end; i++) {
#pragma omp atomic
    total += values[i];
  }
}
#endif

static double result(void) { return total; }
