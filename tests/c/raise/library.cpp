// std::atomic's and std::atomic_ref's floating-point updates, whether the library loops or not.

// DEFINE: %{check} = -std=c++20 %s -S -emit-llvm -o - | FileCheck %s --implicit-check-not cmpxchg
// RUN: %atomcxx -O0 %{check}
// RUN: %atomcxx -O2 %{check}
// RUN: %atomcxx -O0 -stdlib=libc++ %{check}
// RUN: %atomcxx -O2 -stdlib=libc++ %{check}
// RUN: %atomcxx -O0 -g -fatomic=lowering:auto %{check}

// RUN: %atomcxx -std=c++20 -O0 -pthread %s -o %t && %t
// RUN: %atomcxx -std=c++20 -O2 -pthread %s -o %t && %t

#include <atomic>
#include <bit>
#include <cmath>
#include <pthread.h>

std::atomic<float> sum;
std::atomic<double> most;
std::atomic<unsigned> least_bits;
double difference;

void *update(void *) {
#pragma clang atomic no_remote_memory(on)
  for (int i = 1; i <= 50000; i++) {
    // CHECK-DAG: atomicrmw fadd {{.*}} float {{.*}} seq_cst, {{.*}} !atomcc.no.remote.memory
    if (sum.fetch_add(1) < 0 || (sum += 2) < 3)
      __builtin_trap();

    // CHECK-DAG: atomicrmw fsub {{.*}} double {{.*}} monotonic, {{.*}} !atomcc.no.remote.memory
    std::atomic_ref(difference).fetch_sub(0.5, std::memory_order_relaxed);

    // CHECK-DAG: atomicrmw fmax {{.*}} double {{.*}} seq_cst, {{.*}} !atomcc.no.remote.memory
    double old = most.load();
    while (!most.compare_exchange_weak(old, std::fmax(old, i))) {}

    // CHECK-DAG: atomicrmw fmin {{.*}} float {{.*}} release, {{.*}} !atomcc.no.remote.memory
    unsigned bits = least_bits.load(std::memory_order_relaxed);
    auto least = [&] { return std::fmin(std::bit_cast<float>(bits), float(-i)); };
    while (!least_bits.compare_exchange_strong(bits, std::bit_cast<unsigned>(least()),
                                               std::memory_order_release)) {}
  }
  return nullptr;
}

int main() {
  pthread_t other;
  pthread_create(&other, nullptr, update, nullptr);
  update(nullptr);
  pthread_join(other, nullptr);
  float least = std::bit_cast<float>(least_bits.load());
  return !(sum == 300000 && difference == -50000 && most == 50000 && least == -50000);
}
