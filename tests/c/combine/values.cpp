// The edges of each operation, wrappers and exceptions, run with and without the option.

// RUN: %clangxx -std=c++20 -w %s -o %t && %t
// RUN: %atomcxx -std=c++20 -O2 %s -o %t -Rpass=atomcc 2> %t.remarks && %t
// RUN: FileCheck %s < %t.remarks --implicit-check-not='not combined'
// RUN: %atomcxx -std=c++20 -O3 -g -flto=thin -fuse-ld=lld %s -o %t && %t
// RUN: %atomcxx -std=c++20 -O1 -fsanitize=address,undefined %s -o %t && %t
// RUN: %atomcxx -std=c++20 -O2 -ffast-math -DFAST %s -o %t && %t

// CHECK-DAG: atomic fmax f32 is combined
// CHECK-DAG: atomic fadd f64 is combined
// CHECK-DAG: atomic add i64 is combined: gathered in a register
// CHECK-DAG: atomic add i32 is combined: gathered in a private array

#include <atomic>
#include <cassert>
#include <climits>
#include <cmath>
#include <vector>

#define COMBINE _Pragma("clang atomic combine(on)")
#define AFTER(name, T, operation)                                              \
  [[gnu::noinline]] T name(T cell, std::vector<T> operands) {                  \
    COMBINE                                                                    \
    for (T it : operands)                                                      \
      __atomic_fetch_##operation(&cell, it, __ATOMIC_RELAXED);                 \
    return cell;                                                               \
  }

AFTER(float_max, float, max)
AFTER(float_min, float, min)
AFTER(float_add, float, add)
AFTER(float_sub, float, sub)
AFTER(char_max, signed char, max)
AFTER(long_min, long, min)

[[gnu::noinline]] void count_negative(int *count, const std::vector<int> &x) {
  COMBINE
  for (int it : x)
    if (it < 0)
      __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

[[gnu::noinline]] void check(int value) {
  if (value == 2000)
    throw value;
}

std::atomic<long> total;
std::atomic<int> bins[4];
double real_total;

[[gnu::noinline]] void until_thrown(const std::vector<int> &x) {
  COMBINE
  for (int it : x) {
    total.fetch_add(1, std::memory_order_relaxed);
    bins[it & 3].fetch_add(1, std::memory_order_relaxed);
    std::atomic_ref(real_total).fetch_add(0.5, std::memory_order_relaxed);
    if (it % 1000 == 0) [[unlikely]]
      check(it);
  }
}

[[gnu::noinline]] int caught_in_loop(int n) {
  int cell = 0, seen = 0;
  for (int i = 0; i < n; i++) {
    COMBINE
    __atomic_fetch_add(&cell, 1, __ATOMIC_RELAXED);
    try {
      if (i % 1000 == 0) [[unlikely]]
        check(i);
    } catch (int) {
      seen = __atomic_load_n(&cell, __ATOMIC_RELAXED);
      break;
    }
  }
  return seen;
}

// The outer loop breaks the promise, in plain sight.
[[gnu::noinline]] long by_rounds(long *cell, long rounds, long n) {
  COMBINE
  long sum = 0;
  for (long round = 0; round < rounds; round++) {
    *cell = 0;
    for (long i = 0; i < n; i++)
      __atomic_fetch_add(cell, i, __ATOMIC_RELAXED);
    sum += *cell;
  }
  return sum;
}

int main(int argc, char **) {
#ifndef FAST
  assert(std::isnan(float_max(NAN, {NAN, NAN})));
  assert(float_max(NAN, {-INFINITY, NAN}) == -INFINITY);
  assert(float_min(3, {NAN, 4, NAN}) == 3);
  assert(float_max(-9, std::vector<float>(100, NAN)) == -9);
  assert(std::signbit(float_add(-0.0f, {-0.0f, -0.0f})));
  assert(std::signbit(float_sub(-0.0f, {0.0f, 0.0f})));
  assert(!std::signbit(float_sub(-0.0f, {0.0f, -0.0f})));
#endif
  assert(float_max(-9, {-7, -5, -6}) == -5);
  assert(float_min(9, std::vector<float>(100, 4)) == 4);
  assert(char_max(SCHAR_MIN, {SCHAR_MIN, SCHAR_MIN}) == SCHAR_MIN);
  assert(long_min(LONG_MAX, {LONG_MAX, LONG_MAX}) == LONG_MAX);

  std::vector<int> numbers;
  for (int i = 1; i <= 3000; i++)
    numbers.push_back(i);
  count_negative(argc > 9 ? &argc : nullptr, numbers);
  try {
    until_thrown(numbers);
  } catch (int) {
  }
  assert(total == 2000 && bins[0] == 500 && bins[3] == 500 && real_total == 1000);
  assert(caught_in_loop(3000 * argc) == 2001);
  long cell;
  assert(by_rounds(&cell, 3 * argc, 100 * argc) == 3 * 4950);
}
