// std::atomic's and std::atomic_ref's floating-point updates, whether the library loops or not.

// DEFINE: %{flags} = -std=c++20 %s
// DEFINE: %{raised} = %{flags} -S -emit-llvm -o - | FileCheck %s --implicit-check-not cmpxchg
// RUN: %atomcxx -fatomic=no_remote_memory:on -O0 %{raised}
// RUN: %atomcxx -fatomic=no_remote_memory:on -O2 %{raised}
// RUN: %atomcxx -fatomic=no_remote_memory:on -O2 -stdlib=libc++ %{raised}
// CHECK-DAG: atomicrmw fadd {{.*}} float {{.*}} !atomcc.no.remote.memory
// CHECK-DAG: atomicrmw fsub {{.*}} double {{.*}} !atomcc.no.remote.memory

#include <atomic>

float add(std::atomic<float> &cell, float v) { return cell.fetch_add(v); }
float add_assign(std::atomic<float> &cell, float v) { return cell += v; }
double subtract(double &cell, double v) { return std::atomic_ref(cell).fetch_sub(v, std::memory_order_relaxed); }
double by_hand(std::atomic<double> &cell, double v) {
  double old = cell.load();
  while (!cell.compare_exchange_weak(old, old + v)) {}
  return old;
}
