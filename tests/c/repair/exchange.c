// Before sm_70, an annotated compare-exchange gets the fences that LLVM leaves out.
// DEFINE: %{ptx} = %atomcc %nvptx -O2 -S %s -o %t.ptx
// RUN: %{ptx} -march=sm_60 && %ptxas -arch=sm_75 %t.ptx -o %t.cubin
// RUN: FileCheck %s --implicit-check-not=membar < %t.ptx
// RUN: %{ptx} -march=sm_70 && FileCheck %s --check-prefix=NEW --implicit-check-not=membar < %t.ptx
// NEW: atom.acquire.sys.cas

#define EXCHANGE(name, success, failure)                                       \
  int name(int *lock, int from) {                                              \
    _Pragma("clang atomic lowering(auto)");                                    \
    return __atomic_compare_exchange_n(lock, &from, 1, 0, __ATOMIC_##success,  \
                                       __ATOMIC_##failure);                    \
  }

// CHECK-LABEL: take(
// CHECK:       .cas.
// CHECK:       membar.sys
EXCHANGE(take, ACQUIRE, RELAXED)

// CHECK-LABEL: give(
// CHECK:       membar.sys
// CHECK:       .cas.
EXCHANGE(give, RELEASE, RELAXED)

// CHECK-LABEL: give_or_take(
// CHECK:       membar.sys
// CHECK:       .cas.
// CHECK:       membar.sys
EXCHANGE(give_or_take, RELEASE, ACQUIRE)

// CHECK-LABEL: total(
// CHECK:       membar.sys
// CHECK:       .cas.
// CHECK:       membar.sys
EXCHANGE(total, SEQ_CST, SEQ_CST)

// CHECK-LABEL: relaxed(
// CHECK:       .cas.
EXCHANGE(relaxed, RELAXED, RELAXED)

// It keeps the one fence that Clang gives it.
// CHECK-LABEL: as_in_cuda(
// CHECK:       membar.sys
// CHECK:       .cas.
int as_in_cuda(int *lock) {
#pragma clang atomic lowering(auto)
  return __nvvm_atom_cas_gen_i(lock, 0, 1);
}
