// `combine(reduction)` on loops as people write them: the results are right, and few atomics run.

// RUN: %S/Inputs/build-counting %t %s -std=c++20 -O2 && %t

#include "Inputs/counting.h"
#include <algorithm>
#include <atomic>
#include <random>

using Counter = std::atomic<long>;
static int keys[N];

OPAQUE int scramble(int key) { return key; }

APART void operators(Counter &sum, Counter &count, std::atomic<unsigned> &seen, long n) {
  REDUCTION
  EACH sum += keys[i], count++, seen |= 1u << keys[i] % 32;
}

APART void legacy(int *bins, long n) {
  REDUCTION
  EACH __sync_fetch_and_add(&bins[scramble(keys[i])], 1);
}

APART void monte_carlo(Counter &hits, long n) {
  REDUCTION
  std::mt19937 generator(1);
  EACH if (generator() % 4) ++hits;
}

APART void two_kinds(int *counts, std::atomic<double> *sums, long n) {
  REDUCTION
  EACH {
    __atomic_fetch_add(&counts[keys[i]], 1, __ATOMIC_RELEASE);
    sums[keys[i]] += 0.5;
  }
}

APART void polls(Counter &sum, std::atomic<bool> &stop, long n) {
  REDUCTION
  for (long i = 0; !stop; i++) {
    sum += 2;
    std::atomic_thread_fence(std::memory_order_acquire);
    if (scramble(i) == n - 1)
      stop = true;
  }
}

APART void rows(int *bins, Counter &done, long n, long width) {
  REDUCTION
  EACH {
    done++;
    for (long j = 0; j < width; j++)
      __sync_fetch_and_add(&bins[keys[i * width + j]], 1);
  }
}

// Each row has one cell, and the rows' totals are gathered in turn.
APART void row_totals(int *bins, long n, long width) {
  REDUCTION
  EACH for (long j = 0; j < width; j++) __sync_fetch_and_add(&bins[keys[i]], 1 - 2 * (j % 2));
}

// The call moves the pointer, so one register cannot serve.
Counter *current;
OPAQUE void move_on(long i) { current += i == N / 2; }
APART void moving(long n) {
  REDUCTION
  EACH move_on(i), ++*current;
}

// Each ticket must count the updates before it.
OPAQUE Counter *same(Counter *counter) { return counter; }
OPAQUE long take_elsewhere(long ticket) { return ticket; }
APART static long take(Counter *counter) { return counter->fetch_add(1); }
APART long tickets(Counter *counter, Counter *alias, long n) {
  REDUCTION
  long sum = 0;
  EACH {
    ++*counter;
    if (__builtin_expect(i % 1000 == 0, 0))
      sum += alias->fetch_add(1);
    if (__builtin_expect(i % 1000 == 500, 0))
      sum += take(alias);
  }
  return sum;
}

// These break the promise in plain sight.
APART long rounds(long *bins, long n, long count) {
  REDUCTION
  long sum = 0;
  while (count--) {
    EACH __sync_fetch_and_add(&bins[keys[i]], 1);
    for (int bin = 0; bin < scramble(BINS); bin++)
      sum += bins[bin];
  }
  return sum;
}

OPAQUE long peek(Counter *counter) { return *counter; }
APART long local_counter(long n) {
  REDUCTION
  long sum = 0;
  EACH {
    Counter local(0);
    peek(&local);
    local += 3;
    sum += peek(&local);
  }
  return sum;
}

// `lower_bound` asks `__builtin_constant_p`, which is no call.
APART void searches(long *bins, const int *edges, long n) {
#pragma clang atomic combine(on)
  EACH __atomic_fetch_add(&bins[std::lower_bound(edges, edges + n % 7, keys[i]) - edges], 1, __ATOMIC_RELAXED);
}

int main() {
  long key_sum = 0, sevens = 0, mostly = 0;
  std::mt19937 generator(1);
  for (int i = 0; i < N; i++) {
    keys[i] = i * 2654435761u >> 26;
    key_sum += keys[i], sevens += keys[i] == 7, mostly += generator() % 4 != 0;
  }
  long n = scramble(N);
  {
    Counter sum = 0, count = 0;
    std::atomic<unsigned> seen = 0;
    ATOMICS(3, 3, operators(sum, count, seen, n));
    EXPECT(sum == key_sum && count == N && seen == ~0u);
    ATOMICS(0, 0, operators(sum, count, seen, scramble(0)));
  }
  {
    int bins[BINS] = {};
    std::atomic<double> sums[BINS] = {};
    Counter done = 0;
    ATOMICS(1, FEW, legacy(bins, n));
    ATOMICS(1, FEW, two_kinds(bins, sums, n));
    ATOMICS(1, FEW, rows(bins, done, n / 10, scramble(10)));
    ATOMICS(1, FEW, row_totals(bins, n, scramble(3)));
    EXPECT(bins[7] == 4 * sevens && sums[7] == 0.5 * sevens && done == N / 10);
  }
  {
    Counter hits = 0, sum = 0, pair[2] = {};
    std::atomic<bool> stop = false;
    ATOMICS(1, 1, monte_carlo(hits, n));
    ATOMICS(1, 1, polls(sum, stop, n));
    current = pair;
    ATOMICS(2, FEW, moving(n));
    EXPECT(hits == mostly && sum == 2 * N && pair[0] == N / 2 && pair[1] == N / 2);
  }
  {
    Counter counter = 0;
    long sum, expected = 0, bins[BINS] = {};
    for (long i = 0; i < N; i += 500)
      expected += i + 1 + i / 500;
    ATOMICS(N / 500, FEW, sum = tickets(&counter, same(&counter), n));
    EXPECT(sum == expected && counter == N + N / 500);
    EXPECT(rounds(bins, n, scramble(3)) == 6 * N);
    EXPECT(local_counter(n) == 3 * N);
  }
  {
    long bins[6] = {};
    int edges[] = {6, 7, 20, 30, 40};
    ATOMICS(1, FEW, searches(bins, edges, n));
    EXPECT(bins[1] == sevens);
  }
  return failures;
}
