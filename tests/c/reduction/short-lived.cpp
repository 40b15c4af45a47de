// A helper's own counters die within the caller's loop, so they are not gathered over it.

// RUN: %clangxx -std=c++20 -O2 -w %s -o %t.clang && %t.clang > %t.expected
// RUN: %atomcxx -std=c++20 -O2 -w %s -o %t && %t | diff - %t.expected

#include <atomic>
#include <cstdio>
#include <memory>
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
  long sum = 0;
  rounds(make(99), sum, 3000 * argc, 4 * argc);
  std::printf("%ld\n", sum);
}
