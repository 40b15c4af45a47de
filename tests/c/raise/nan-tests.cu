// A minimum or maximum that also asks for NaNs is raised under ignore_nans(on), and only then.

// DEFINE: %{check} = --cuda-device-only -S -emit-llvm %s -o - -fverify-intermediate-code | FileCheck %s
// RUN: %atomcxx %cuda --offload-arch=sm_80 -O2 %{check}
// RUN: %atomcxx -x hip %hip7 --offload-arch=gfx90a -O2 %{check}

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#define UPDATE(next)                                                                               \
  unsigned guess, found = *p;                                                                      \
  do {                                                                                             \
    float old = __uint_as_float(guess = found);                                                    \
    found = atomicCAS(p, guess, __float_as_uint(next));                                            \
  } while (found != guess)

// CHECK-LABEL: @promised(
// CHECK:       atomicrmw fmax
extern "C" __global__ void promised(unsigned *p, float v) {
#pragma clang atomic ignore_nans(on)
  UPDATE(isnan(v) ? v : isnan(old) ? old : old < v ? v : old);
}

// CHECK-LABEL: @not_promised(
// CHECK:       cmpxchg
extern "C" __global__ void not_promised(unsigned *p, float v) {
#pragma clang atomic lowering(auto)
  UPDATE(isnan(old) ? old : old < v ? v : old);
}

// The promise says nothing of `flag`.
// CHECK-LABEL: @another_number(
// CHECK:       cmpxchg
extern "C" __global__ void another_number(unsigned *p, float v, float flag) {
#pragma clang atomic ignore_nans(on)
  UPDATE(isnan(flag) ? flag : old < v ? v : old);
}

// CHECK-LABEL: @another_class(
// CHECK:       cmpxchg
extern "C" __global__ void another_class(unsigned *p, float v) {
#pragma clang atomic ignore_nans(on)
  UPDATE(!isfinite(old) ? v : old < v ? v : old);
}

// CHECK-LABEL: @a_sum(
// CHECK:       cmpxchg
extern "C" __global__ void a_sum(unsigned *p, float v) {
#pragma clang atomic ignore_nans(on)
  UPDATE(isnan(old) ? v : old + v);
}
