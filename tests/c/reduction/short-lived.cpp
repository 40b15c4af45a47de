// A helper's own counters die within the caller's loop, so they are not gathered over it.

// RUN: %clangxx -std=c++20 -O2 -w %s -o %t.clang && %t.clang > %t.expected
// RUN: %atomcxx -std=c++20 -O2 -w %s -o %t && %t | diff - %t.expected

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

using Counter = std::atomic<long>;

[[gnu::noinline]] long weigh(const Counter *counters, int size) {
  long sum = 0;
  for (int i = 0; i < size; i++)
    sum += counters[i] * i;
  return sum;
}

static long tally(Counter *counters, int size, long count) {
  for (long i = 0; i < count; i++)
    counters[i * i % size]++;
  return weigh(counters, size);
}

struct Owner {
  std::vector<Counter> counters;
  [[gnu::noinline]] Owner(int size) : counters(size) {}
};

static long in_vector(int size, long count) { return tally(std::vector<Counter>(size).data(), size, count); }
static long in_member(int size, long count) { return tally(Owner(size).counters.data(), size, count); }
static long in_unique(int size, long count) { return tally(std::make_unique<Counter[]>(size).get(), size, count); }
static long in_shared(int size, long count) { return tally(std::shared_ptr<Counter[]>(new Counter[size]()).get(), size, count); }
static long on_stack(int size, long count) {
  Counter counters[size];
  return tally(counters, size, count);
}

[[gnu::noinline]] Counter *make(int size) { return new Counter[size](); }
[[gnu::noinline]] void unmake(Counter *counters) { delete[] counters; }
static long by_allocator(int size, long count) {
  Counter *counters = make(size);
  long sum = tally(counters, size, count);
  unmake(counters);
  return sum;
}

// These hide where the counters come from.
[[gnu::noinline]] std::span<Counter> make_span(int size) { return {make(size), size_t(size)}; }
static long in_span(int size, long count) {
  auto counters = make_span(size);
  long sum = tally(counters.data(), size, count);
  unmake(counters.data());
  return sum;
}
static long aligned_by_hand(int size, long count) {
  Counter *block = make(size + 8);
  long sum = tally((Counter *)((uintptr_t)block + 63 & -64), size, count);
  unmake(block);
  return sum;
}
Counter *scratch;
[[gnu::weak]] void pause_a_while() {}
static long kept_in_global(int size, long count) {
  scratch = make(size);
  pause_a_while();
  long sum = tally(scratch, size, count);
  unmake(scratch);
  return sum;
}
static long left_in_global(int size, long count) {
  posix_memalign((void **)&scratch, 64, size * sizeof *scratch);
  memset(scratch, 0, size * sizeof *scratch);
  long sum = tally(scratch, size, count);
  unmake(scratch);
  return sum;
}

// Nor is a loop of `goto` in a lambda, which no promise covers.
[[gnu::noinline]] void rounds(Counter *counters, long &sum, long count, int left) {
#pragma clang atomic combine(reduction)
  [&] {
  again:
    for (long i = 0; i < count; i++)
      counters[i * i % 99]++;
    sum += weigh(counters, 99);
    if (left--)
      goto again;
  }();
}

#define RUN(helper)                                                                                \
  {                                                                                                \
    _Pragma("clang atomic combine(reduction) reach(calls)")                                        \
    for (long i = 0; i < 100 * argc; i++)                                                          \
      total += helper(50 * argc, 3000 + i);                                                        \
  }                                                                                                \
  std::printf("%ld\n", total.load());

int main(int argc, char **) {
  Counter total = 0;
  RUN(in_vector) RUN(in_member) RUN(in_unique) RUN(in_shared) RUN(on_stack) RUN(by_allocator)
  RUN(in_span) RUN(aligned_by_hand) RUN(kept_in_global) RUN(left_in_global)
  long sum = 0;
  rounds(make(99), sum, 3000 * argc, 4 * argc);
  std::printf("%ld\n", sum);
}
