// An atomic in a library's wrapper is counted at the user's line, at each level of optimisation.
// DEFINE: %{cc} = %atomcxx -std=c++20 -fatomic-profile -fopenmp -Werror %s -o %t -latomic -Wno-atomic-alignment
// DEFINE: %{check} = env ATOMCC_PROFILE=%t.profile %t && %sites %t.profile | FileCheck %s
// RUN: %{cc} -O0 && %{check}
// RUN: %{cc} -O2 && %{check}

#include <atomic>

struct Triple { long first, second, third; };
std::atomic<long> count;
std::atomic<double> sum;
std::atomic<Triple> triple;
std::atomic_flag flag;
int plain;

int main() {
  for (int i = 0; i < 100; i++) {
    // CHECK: lines.cpp:[[@LINE+1]] add atomics=100
    count++;
    if (i % 2)
      // CHECK-NEXT: lines.cpp:[[@LINE+1]] add atomics=50
      count.fetch_add(2, std::memory_order_relaxed);
    // CHECK-NEXT: lines.cpp:[[@LINE+1]] {{fadd|cmpxchg}} attempts=100 failures=0
    sum += 1;
    // CHECK-NEXT: lines.cpp:[[@LINE+1]] xchg atomics=100 failures=0 cells=1 unchanged=99%
    plain += flag.test_and_set();
    // CHECK-NEXT: lines.cpp:[[@LINE+1]] xchg atomics=100 failures=0 cells=1
    triple.exchange({i});
    // CHECK-NEXT: lines.cpp:[[@LINE+1]] or atomics=100
    std::atomic_ref(plain) |= 256;
  }
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 1000; i++)
#pragma omp atomic
    // CHECK-NEXT: lines.cpp:[[@LINE+1]] add atomics=1000 {{.*}} sharing=true
    plain++;
}
