// oneTBB's loops, in the index form and the range form, gather a lambda's updates.

// RUN: %S/Inputs/build-counting %t %s -O2 -ltbb && %t

#include "Inputs/counting.h"
#include <atomic>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

enum { MANY = 100 * N };
std::atomic<long> bins[BINS];

OPAQUE int key(long i) { return i % BINS; }
APART static void tally(long i) { bins[key(i)]++; }

int main() {
#pragma clang atomic combine(reduction) reach(calls)
  tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);
  ATOMICS(1, MANY / 4, tbb::parallel_for(0, int(MANY), [](int i) { tally(i); }));
  ATOMICS(1, MANY / 4, tbb::parallel_for(tbb::blocked_range<int>(0, MANY), [](const auto &range) {
            for (int i = range.begin(); i != range.end(); i++)
              tally(i);
          }));
  EXPECT(bins[7] == 2 * MANY / BINS);
  return failures;
}
