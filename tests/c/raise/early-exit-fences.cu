// Before sm_70 no load or atom carries an ordering, so an ordered early exit is made between fences.

// DEFINE: %{ptx} = %atomcxx %cuda --cuda-device-only --offload-arch=sm_60 -S %s -o %t.ptx
// DEFINE: %{check} = %ptxas -arch=sm_60 %t.ptx -o %t.cubin && FileCheck %s < %t.ptx
// RUN: %{ptx} -O0 && %{check}
// RUN: %{ptx} -O2 && %{check}

#define RAISE(order)                                                                               \
  while (old < v && !__atomic_compare_exchange_n(p, &old, v, true, order, order)) {}               \
  return old

// CHECK-LABEL: narrow(
// CHECK:       membar.sys
// CHECK:       atom{{.*}}.cas
// CHECK:       membar.sys
extern "C" __device__ short narrow(short *p, short v, short old) {
#pragma clang atomic lowering(auto)
  RAISE(__ATOMIC_SEQ_CST);
}

// CHECK-LABEL: as_loop(
// CHECK-NOT:   membar
// CHECK:       atom{{.*}}.cas
// CHECK:       membar.sys
extern "C" __device__ int as_loop(int *p, int v) {
#pragma clang atomic lowering(cas)
  int old = *(volatile int *)p;
  RAISE(__ATOMIC_ACQUIRE);
}

// CHECK-LABEL: native(
// CHECK:       membar.sys
// CHECK:       atom{{.*}}.max
// CHECK:       membar.sys
extern "C" __device__ int native(int *p, int v) {
#pragma clang atomic lowering(native)
  int old = *p;
  RAISE(__ATOMIC_SEQ_CST);
}
