// CUDA's libraries write their atomics as assembly and builtins.

// DEFINE: %{flags} = %cuda --cuda-device-only --offload-arch=sm_80 -O2 -std=c++17
// RUN: atomtool explain %s --format json -- %{flags} | %entries | FileCheck %s
// RUN: %atomcxx %{flags} -DNATIVE -S %s -o %t.ptx -Xclang -verify

#include <cuda/atomic>
#include <cuda_fp16.h>

#ifdef NATIVE
#define ASK _Pragma("clang atomic lowering(native)")
#else
#define ASK
#endif

template <class T> using Ref = cuda::atomic_ref<T, cuda::thread_scope_device>;

__global__ void halves(__half *one, __half2 *two) { ASK
  atomicAdd(one, *one); // expected-error {{lowering(native) cannot be met for atomic fadd f16 on global memory}}
  // CHECK: :[[#@LINE-1]] atomics fadd f16 cas relaxed device global {{.*}} in halves(__half*, __half2*) [atomicAdd(__half*, __half)] | {{.*}}__half2
  atomicAdd(two, *two);
  // CHECK-NEXT: :[[#@LINE-1]] atomics fadd v2f16 native relaxed device global
}

__global__ void references(float *cell, int *count) { ASK
  __shared__ long long part;
  Ref<float>(*cell).fetch_max(1, cuda::memory_order_relaxed); // expected-error {{this CAS loop stays a loop}}
  // CHECK-NEXT: :[[#@LINE-1]] accesses load i32 native relaxed device global
  // CHECK-NEXT: :[[#@LINE-2]] atomics cmpxchg i32 source-loop relaxed device global
  Ref<int>(*count).fetch_add(1, cuda::memory_order_release);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i32 native release device global
  Ref<long long>(part).fetch_add(1, cuda::memory_order_relaxed); // expected-error {{on shared memory: it needs a CAS loop}}
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 cas relaxed device shared
  __threadfence();
  // CHECK-NEXT: :[[#@LINE-1]] accesses fence native seq_cst device
}

__global__ void scopes(unsigned *total) {
  __shared__ unsigned part;
  atomicAdd_block(&part, 1);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i32 native relaxed block shared in
  atomicAdd_block(total, part);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i32 native relaxed block global !narrow-scope
  for (unsigned old = *total, seen = ~old; seen != old;)
    seen = old, old = atomicCAS_system(total, seen, seen * 3);
  // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop relaxed system global
}

// Only the branch for the address's own memory is compiled.
__global__ void by_space(float *cell) {
  if (__isShared(cell))
    asm volatile("red.shared.add.f32 [%0], 1.0;" : : "l"(cell));
  else
    asm volatile("red.global.add.f32 [%0], 1.0;" : : "l"(cell));
  // CHECK-NEXT: :[[#@LINE-1]] atomics fadd f32 native relaxed device global
}
// CHECK-NEXT: no more entries
