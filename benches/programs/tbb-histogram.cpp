// A histogram whose loop is oneTBB's, and whose update is in a helper.

#include <atomic>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <thread>

#ifndef ELEMENTS
#define ELEMENTS (1L << 23)
#endif
#define OWN_THREADS
#include "loop.h"

enum { BINS = 256 };

static float samples[ELEMENTS];

static int bin_of(float sample) { return int(sample * BINS); }

struct Histogram {
  std::atomic<long> bins[BINS];
  void record(float sample) { bins[bin_of(sample)]++; }
} histogram;

static void prepare() {
  for (long i = 0; i < elements; i++)
    samples[i] = (random_bits() % 4096 + random_bits() % 4096) / 8192.0f;
#ifndef REDUCTION
  // oneTBB starts its threads when it first has work. These tasks wait for all.
  static tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                   threads);
  std::atomic<int> arrived = 0;
  tbb::parallel_for(0, threads, [&](int) {
    for (arrived++; arrived < threads;)
      std::this_thread::yield();
  });
#endif
}

#if defined REDUCTION
static long reduced[BINS];

static void update(long begin, long end) {
#pragma omp for reduction(+ : reduced)
  for (long i = begin; i < end; i++)
    reduced[bin_of(samples[i])]++;
#pragma omp master
  std::copy(reduced, reduced + BINS, histogram.bins);
}
#elif defined BY_HAND
static void update(long begin, long end) {
  using Range = tbb::blocked_range<long>;
  tbb::parallel_for(Range(begin, end, 1 << 16), [](const Range &range) {
    long own[BINS] = {};
#pragma unroll 8
    for (long i = range.begin(); i < range.end(); i++)
      own[bin_of(samples[i])]++;
    for (int bin = 0; bin < BINS; bin++)
      if (own[bin])
        histogram.bins[bin] += own[bin];
  });
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  tbb::parallel_for(begin, end, [](long i) { histogram.record(samples[i]); });
}
#endif

static double result() { return CHECKSUM(histogram.bins); }
