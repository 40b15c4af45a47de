// A wrapper's loop that stays a loop follows `ordering` and `scope` if it is plainly an update.

// DEFINE: %{flags} = %cuda --cuda-device-only --offload-arch=sm_80 -O2 -Wno-ignored-pragmas
// RUN: %atomcxx %{flags} -S %s -o %t.ptx && %ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: FileCheck %s < %t.ptx
// RUN: atomtool explain %s -- %{flags} | FileCheck %s --check-prefix=WHY

#include <cuda_bf16.h>

#define WRAPPER(name) __device__ inline void name(int *p, int v)
#define INHERIT _Pragma("clang atomic inherit(on)")
#define WEAK _Pragma("clang atomic ordering(relaxed) scope(device)")
#define KERNEL(wrapper)                                                                            \
  extern "C" __global__ void k_##wrapper(int *p, int v) { WEAK wrapper(p + threadIdx.x, v); }

// CHECK-LABEL: .entry add_bfloat16(
// CHECK-NOT:   fence
// CHECK:       atom.relaxed.gpu.global.cas
// CHECK-NOT:   fence
extern "C" __global__ void add_bfloat16(__nv_bfloat16 *p, __nv_bfloat16 v) {
  WEAK atomicAdd(p + threadIdx.x, v);
}

// CHECK-LABEL: .entry k_multiply(
// CHECK-NOT:   fence
// CHECK:       atom.relaxed.gpu.global.cas
WRAPPER(multiply) {
  INHERIT int old = *p, assumed;
  do
    assumed = old, old = atomicCAS(p, assumed, assumed * v);
  while (old != assumed);
}
KERNEL(multiply)

// CHECK-LABEL: .entry k_maximum(
// CHECK-NOT:   fence
// CHECK:       atom.relaxed.gpu.global.cas
WRAPPER(maximum) {
  INHERIT for (int old = *p; __int_as_float(old) < __int_as_float(v);) {
    int assumed = old;
    if ((old = atomicCAS(p, assumed, v)) == assumed)
      break;
  }
}
KERNEL(maximum)

// It waits for the lowest bit to be clear.
// CHECK-LABEL: .entry k_enter(
// CHECK:       fence.sc.sys
// WHY: = why: {{.*}}; it keeps that, since a wrapper's loop may be a lock
WRAPPER(enter) {
  INHERIT int old = *p, assumed;
  do
    assumed = old & ~1, old = atomicCAS(p, assumed, assumed | 1);
  while (old != assumed);
}
KERNEL(enter)

// CHECK-LABEL: .entry k_enter_with_masked_guess(
// CHECK:       fence.sc.sys
WRAPPER(enter_with_masked_guess) {
  INHERIT for (int guess = 0, old; (old = atomicCAS(p, guess, guess * v + 1)) != guess;)
    guess = old & ~1;
}
KERNEL(enter_with_masked_guess)

// CHECK-LABEL: .entry k_try_to_enter(
// CHECK:       fence.sc.sys
WRAPPER(try_to_enter) {
  INHERIT for (int old = *p; !(old & 1);) {
    int assumed = old;
    if ((old = atomicCAS(p, assumed, assumed * v + 1)) == assumed)
      break;
  }
}
KERNEL(try_to_enter)

// CHECK-LABEL: .entry k_push(
// CHECK:       fence.sc.sys
WRAPPER(push) {
  INHERIT int old = *p, assumed;
  do
    p[v] = assumed = old, old = atomicCAS(p, assumed, v);
  while (old != assumed);
}
KERNEL(push)

// The second loop gives back what the first took.
// CHECK-LABEL: .entry k_guarded(
// CHECK-NOT:   atom.relaxed
WRAPPER(guarded) {
  INHERIT while (atomicCAS(p, 0, 1)) {}
  p[1] += v;
  for (int old = 1, assumed = 0; old != assumed;)
    assumed = old, old = atomicCAS(p, assumed, assumed * 4 & 3);
}
KERNEL(guarded)
