// Estimates pi from the share of random points that fall in a circle.

#include <atomic>
#include <random>

#include "loop.h"

static struct alignas(128) {
  std::mt19937 engine;
} generators[256];
std::atomic<long> hits;

static void prepare() {
  for (int thread = 0; thread < threads; thread++)
    generators[thread % 256].engine.seed(thread);
}

static inline bool falls_inside(std::mt19937 &engine) {
  double x = engine() * 0x1p-32, y = engine() * 0x1p-32;
  return x * x + y * y < 1;
}

static std::mt19937 &own_engine() {
  return generators[omp_get_thread_num() % 256].engine;
}

#if defined REDUCTION
static long reduced_hits;

static void update(long begin, long end) {
  std::mt19937 &engine = own_engine();
#pragma omp for reduction(+ : reduced_hits)
  for (long i = begin; i < end; i++)
    reduced_hits += falls_inside(engine);
#pragma omp master
  hits = reduced_hits;
}
#elif defined BY_HAND
static void update(long begin, long end) {
  std::mt19937 &engine = own_engine();
  long own = 0;
  for (long i = begin; i < end; i++)
    own += falls_inside(engine);
  hits += own;
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  std::mt19937 &engine = own_engine();
  for (long i = begin; i < end; i++)
    if (falls_inside(engine))
      ++hits;
}
#endif

static double result() { return hits; }
