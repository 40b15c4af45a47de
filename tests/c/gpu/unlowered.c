// Where nothing is lowered, a remark does not suggest a promise that is already made.
// RUN: %atomcc %nvptx -march=sm_80 -O2 -S -emit-llvm -Rpass=atomcc %s -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='would remove'

__attribute__((nvptx_kernel)) void promised(_Float16 *sum, float *top, float by) {
#pragma clang atomic packed(on) ignore_nans(on)
  // CHECK: [[@LINE+1]]:3: remark: atomic fadd f16 {{.*}} is left to LLVM, which makes it a CAS loop
  __atomic_fetch_add(sum, by, __ATOMIC_RELAXED);
  // CHECK: [[@LINE+1]]:3: remark: atomic fmax f32 {{.*}} is left to LLVM, which makes it a CAS loop
  __atomic_fetch_max(top, by, __ATOMIC_RELAXED);
}

__attribute__((nvptx_kernel)) void not_promised(_Float16 *sum, float by) {
  // CHECK: [[@LINE+1]]:3: remark: {{.*}} packed(on) would remove the loop
  __atomic_fetch_add(sum, by, __ATOMIC_RELAXED);
}
