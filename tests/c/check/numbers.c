// `ignore_nans` and `ignore_denormal_mode` are about the cell, the operand and the result.

// DEFINE: %{build} = %atomcc -fatomic-check -fverify-intermediate-code %s -o %t
// RUN: %{build} -O0 && %expect %s -- %t
// RUN: %{build} -O2 && %expect %s -- %t
// RUN: %{build} -O2 -ffp-model=strict -c
// RUN: %{build} -O2 -static -fuse-ld=lld --target=aarch64-linux-gnu -march=armv8.1-a && %expect %s -- qemu-aarch64 %t
// RUN: %{build} -O2 -static -fuse-ld=lld --target=riscv64-linux-gnu && %expect %s -- qemu-riscv64 %t

// RUN: %{build} -O2 -ffast-math -DFAST -w && %expect -- %t
// RUN: %{build} -O2 -fatomic=ignore_nans:on && not %t 2>&1 | FileCheck %s

#include <float.h>
#include <math.h>

#define ADD(cell, value) __atomic_fetch_add(cell, value, __ATOMIC_RELAXED)

float single;
double wide;

static void raise_to(double *cell, double value) {
#pragma clang atomic ignore_nans(on) // promise raised
  double old = *cell;
  while (old < value && !__atomic_compare_exchange(cell, &old, &value, 1, 0, 0)) // breaks raised
    ;
}

#ifdef FAST
// Fast math lets atomcc raise this loop, but is not the promise.
int main(int count, char **arguments) {
#pragma clang atomic backoff(on)
  __builtin_memset(&wide, -count, sizeof wide);
  double old = wide, value = count;
  while (old < value && !__atomic_compare_exchange(&wide, &old, &value, 1, 0, 0))
    ;
}
#else
int main(void) {
  {
#pragma clang atomic ignore_nans(on) ignore_denormal_mode(on)
    ADD(&single, FLT_MIN);
    ADD(&single, -FLT_MIN);
    ADD(&wide, FLT_TRUE_MIN);
    ADD(&wide, INFINITY);
  }
  {
#pragma clang atomic ignore_nans(on) // promise result
    ADD(&wide, -INFINITY); // breaks result
  }
  raise_to(&wide, 1);
  {
#pragma clang atomic ignore_nans(on) // promise operand
    __atomic_fetch_max(&single, NAN, __ATOMIC_RELAXED); // breaks operand
  }
  single = 1.5f * FLT_MIN;
  {
#pragma clang atomic ignore_denormal_mode(on) // promise underflow
    ADD(&single, -FLT_MIN); // breaks underflow
  }
  {
#pragma clang atomic ignore_denormal_mode(on) // promise cell
    ADD(&single, 1); // breaks cell
  }
  // CHECK: numbers.c:[[@LINE+2]]: broken promise 'ignore_nans(on)': this update finds, brings or leaves a NaN
  // CHECK-NEXT: promised on the command line
  ADD(&single, NAN);
  {
#pragma clang atomic ignore_nans(off)
    ADD(&single, NAN);
  }
  // CHECK-NOT: promise
}
#endif
