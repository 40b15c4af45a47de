// Pending updates are applied when an exception leaves the loop, by whichever way.

// RUN: %S/Inputs/build-counting %t %s -O2 && %t
// RUN: %atomcxx -O1 -g -fverify-intermediate-code -DUNCOUNTED %s -o %t && %t

#include "Inputs/counting.h"

#ifdef UNCOUNTED
#undef ATOMICS
#define ATOMICS(least, most, ...) __VA_ARGS__
#endif

struct Stop {};
struct Skip {};
long total, bins[BINS], seen_by_destructor;

OPAQUE int step(long i) {
  if (i == N)
    throw Stop();
  return i % BINS;
}
OPAQUE void may_skip(long i) {
  if (i == 5)
    throw Skip();
  step(i);
}

#define ADD(i) __sync_fetch_and_add(&bins[step(i)], 1), __sync_fetch_and_add(&total, 1)

// The function has no landing pad of its own.
APART void bare(long n) {
  REDUCTION
  EACH ADD(i);
}

APART void nested(long n) {
  REDUCTION
  EACH {
    step(i * 100);
    for (long j = 0; j < n / 2000; j++)
      ADD(i * 100 + j);
  }
}

// The handler is for another type, so the unwinder would pass it by.
APART void handler_outside(long n) try {
  REDUCTION
  EACH ADD(i);
} catch (Skip) {
  abort();
}

APART void handler_inside(long n) {
  REDUCTION
  EACH {
    try {
      may_skip(i);
    } catch (Skip) {
    }
    ADD(i);
  }
}

struct Reader {
  ~Reader() { seen_by_destructor = total; }
};
APART void with_destructor(long n) {
  Reader reader;
  {
    REDUCTION
    EACH ADD(i);
  }
}

APART static void throwing_helper(long i) { ADD(i); }
APART void through_helper(long n) {
#pragma clang atomic combine(reduction) reach(calls)
  EACH throwing_helper(i);
}

int main() {
  void (*const loops[])(long) = {bare, nested, handler_outside, handler_inside, with_destructor, through_helper};
  for (auto loop : loops) {
    total = 0;
    for (long &bin : bins)
      bin = 0;
    bool was_thrown = false;
    ATOMICS(2, FEW, try { loop(2 * N); } catch (Stop) { was_thrown = true; });
    long sum = 0;
    for (long bin : bins)
      sum += bin;
    EXPECT(was_thrown && total == N && sum == N);
  }
  EXPECT(seen_by_destructor == N);
  return failures;
}
