// A shared counter that is updated once in every WORK steps of other work.

#ifndef WORK
#define WORK 16
#endif
#define ELEMENTS ((1L << 25) / WORK)
#include "loop.h"

static long total;

static void prepare(void) {}

static void update(long begin, long end) {
  for (long i = begin; i < end; i++) {
    uint64_t hash = i;
    for (int step = 0; step < WORK; step++)
      hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15 + step;
    __atomic_fetch_add(&total, hash >> 60, __ATOMIC_RELAXED);
  }
}

static double result(void) { return total; }
