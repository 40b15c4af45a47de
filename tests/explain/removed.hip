// Code that is not compiled has no entries: HIP's assertions, and a branch that is never taken.

// DEFINE: %{flags} = %hip7 --cuda-device-only --offload-arch=gfx90a -O2
// RUN: atomtool explain %s --format json --deny cas,unread -- %{flags} | %entries | FileCheck %s
// RUN: %atomcxx %{flags} -S %s -o %t.s

#include <hip/hip_runtime.h>

__global__ void scale(int *cell) {
#pragma clang atomic lowering(native)
  int old = *cell, wanted = 0;
  while (wanted && !__atomic_compare_exchange_n(cell, &old, old * 3, 1, 0, 0)) {}
  __builtin_amdgcn_atomic_inc32((unsigned *)cell, 9, __ATOMIC_RELAXED, "agent");
  // CHECK:      removed.hip:[[#@LINE-1]] atomics uinc_wrap i32 native
  auto buffer = __builtin_amdgcn_make_buffer_rsrc(cell, 0, 4, 0);
  __builtin_amdgcn_raw_ptr_buffer_atomic_add_i32(1, buffer, 0, 0, 0);
  // CHECK-NEXT: removed.hip:[[#@LINE-1]] atomics add i32 native {{.*}} global {{.*}} a builtin of the target
}
// CHECK-NEXT: no more entries
