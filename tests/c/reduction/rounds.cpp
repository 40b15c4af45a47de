// A loop over rounds reads each round's results, and finds them applied.

// RUN: %clangxx -O2 -w %s -o %t.clang && %t.clang > %t.expected
// RUN: %S/Inputs/build-counting %t %s -O2 && %t | diff - %t.expected

#include "Inputs/counting.h"
#include "Inputs/library.h"
#include <vector>

#ifndef __ATOMCC__
#undef ATOMICS
#define ATOMICS(least, most, ...) __VA_ARGS__
#endif

using Counter = std::atomic<long>;
Counter bins[BINS], rounds_run;
OPAQUE long scramble(long key) { return key * key % BINS; }
OPAQUE long weigh() { return bins[1] + bins[4] * 3; }

// An inner pragma bounds its own updates.
#define NESTED(name, inner)                                                    \
  APART long name(long rounds, long n) {                                       \
    REDUCTION                                                                  \
    long sum = 0;                                                              \
    for (long round = 0; round < rounds; round++) {                            \
      rounds_run++;                                                            \
      inner;                                                                   \
      sum += weigh();                                                          \
    }                                                                          \
    return sum;                                                                \
  }
NESTED(inner_block, { REDUCTION EACH bins[scramble(i)]++; })
NESTED(inner_body, EACH { REDUCTION bins[scramble(i)]++; })
NESTED(inner_lambda, { REDUCTION library::each(n, [](long i) { bins[scramble(i)]++; }); })

static void count(long n) { REDUCTION EACH bins[scramble(i)]++; }
APART long inner_helper(long rounds, long n) {
#pragma clang atomic combine(reduction) reach(calls)
  long sum = 0;
  for (long round = 0; round < rounds; round++)
    rounds_run++, count(n), sum += weigh();
  return sum;
}

// These break the promise, but in plain sight.
#define READS(name, ...)                                                       \
  APART long name(std::vector<Counter> &counters, long rounds, long n) {       \
    REDUCTION                                                                  \
    long sum = 0;                                                              \
    library::each(rounds, [&](long) {                                          \
      library::each(n, [&](long i) { counters[scramble(i)]++; });              \
      __VA_ARGS__;                                                             \
    });                                                                        \
    return sum;                                                                \
  }
READS(by_range, for (Counter &counter : counters) sum += counter)
READS(by_index, for (size_t at = 1; at < counters.size(); at++) sum += counters[at - 1])
READS(backwards, for (auto at = counters.rbegin(); at != counters.rend(); ++at) sum += *at)
READS(one_cell, sum += counters[4])

int main() {
  long rounds = scramble(2);
  for (auto loop : {inner_block, inner_body, inner_lambda, inner_helper})
    ATOMICS(4, FEW, printf("%ld\n", loop(rounds, N)));
  std::vector<Counter> counters(BINS);
  for (auto loop : {by_range, by_index, backwards, one_cell})
    ATOMICS(4, FEW, printf("%ld\n", loop(counters, rounds, N)));
  return failures;
}
