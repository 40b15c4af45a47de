// A loop keeps the fused multiply-add that Clang gives it.

// DEFINE: %{stays} = -O2 -S %s -Rpass=atomcc -Xclang -verify -o - | FileCheck %s
// RUN: %atomcc %x86 -march=haswell %{stays}
// RUN: %atomcc %x86 -mfma4 %{stays}
// RUN: %atomcc --target=aarch64-linux-gnu %{stays}
// RUN: %atomcc --target=riscv64-linux-gnu %{stays}
// RUN: %atomcc %nvptx -march=sm_80 -ffp-contract=on %{stays}

// Here nothing is fused, or nothing need be.
// DEFINE: %{raised} = -S -emit-llvm %s -o - | FileCheck %s --check-prefix=RAISED
// RUN: %atomcc %x86 %{raised}
// RUN: %atomcc %x86 -mfma -ffp-contract=off %{raised}
// RUN: %atomcc %x86 -mfma -ffp-contract=fast %{raised}
// RAISED-COUNT-2: atomicrmw fadd

// CHECK-LABEL: {{by_operator[:(]}}
// CHECK:       {{fmadd|fma\.rn}}
void by_operator(_Atomic float *p, float x, float y) {
#pragma clang atomic no_remote_memory(on)
  *p += x * y; // expected-remark {{compute the product in a statement of its own}}
}

// CHECK-LABEL: {{by_hand[:(]}}
// CHECK:       {{fmadd|fma\.rn}}
void by_hand(double *p, double x, double y) {
#pragma clang atomic no_remote_memory(on)
  double old = *p, new;
  do
    new = old + x * y;
  while (!__atomic_compare_exchange(p, &old, &new, 1, 0, 0)); // expected-remark {{may be fused}}
}
