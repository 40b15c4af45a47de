// `ordering(relaxed)` weakens updates and compare-exchanges, and leaves a library's own
// synchronisation alone.

// RUN: %atomcxx -std=c++20 -O1 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %atomcxx -std=c++20 -O2 -c %s -o %t.o -Rpass=atomcc 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: not %atomcc -fatomic=ordering:relaxed,combine:reduction -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=FLAG

// FLAG: error: invalid 'ordering:relaxed' in '-fatomic=': 'ordering' can only be written in a pragma
// FLAG: error: invalid 'combine:reduction' in '-fatomic=': 'combine' can only be written in a pragma

#include "Inputs/locks.h"

#define RELAXED _Pragma("clang atomic ordering(relaxed)")

extern "C" {

// CHECK-LABEL: @builtins(
// CHECK: atomicrmw add {{.*}} monotonic, {{.*}}!atomcc.relaxed
// CHECK: cmpxchg {{.*}} monotonic monotonic, {{.*}}!atomcc.relaxed
// CHECK: atomicrmw xchg {{.*}} monotonic
// CHECK: store atomic {{.*}} release
// CHECK: fence seq_cst
// CHECK: atomicrmw or {{.*}} seq_cst
// CHECK: load atomic {{.*}} acquire
int builtins(int *p) {
  RELAXED
  __sync_fetch_and_add(p, 1);
  __sync_val_compare_and_swap(p, 1, 2);
  int old = __atomic_exchange_n(p, 3, __ATOMIC_ACQ_REL);
  __atomic_store_n(p, old, __ATOMIC_RELEASE);
  __sync_synchronize();
  {
#pragma clang atomic ordering(written)
    __sync_fetch_and_or(p, 4);
  }
  return __atomic_load_n(p, __ATOMIC_ACQUIRE);
}

// CHECK-LABEL: @wrappers(
// CHECK-COUNT-3: atomicrmw add {{.*}} monotonic
// CHECK: cmpxchg {{.*}} monotonic monotonic
// CHECK: cmpxchg {{.*}} monotonic monotonic
// CHECK: atomicrmw fadd {{.*}} monotonic
void wrappers(Cell &cell, std::atomic<float> &sum, int old) {
  RELAXED
  cell.value++;
  cell.add(2);
  cell.add(3, std::memory_order_release);
  cell.swap(old, 4);
  cell.value.compare_exchange_weak(old, 5, std::memory_order_acq_rel);
  sum += 1;
}

// CHECK-LABEL: @synchronises(
// CHECK: atomicrmw add {{.*}} release
// CHECK: atomicrmw sub {{.*}} acq_rel
// CHECK: atomicrmw xchg {{.*}} seq_cst
// CHECK: cmpxchg {{.*}} seq_cst seq_cst
// CHECK: atomicrmw add {{.*}} seq_cst
// CHECK: atomicrmw sub {{.*}} seq_cst
// CHECK: atomicrmw and {{.*}} seq_cst
// CHECK-NOT: monotonic
// CHECK: ret void
void synchronises(Cell &cell) {
#pragma clang atomic ordering(relaxed) combine(reduction) reach(calls)
  cell.publish();
  cell.leave();
  cell.enter();
  cell.enter_by_swap();
  cell.arrive(2);
  cell.run([] {});
  cell.unlock();
}

// CHECK-LABEL: @bloom(
void bloom(std::atomic<unsigned char> *bits, unsigned hash) {
#pragma clang atomic skip_unchanged(on)
  // REMARK: ordering.cpp:[[@LINE+1]]:{{.*}} skip_unchanged is not applied: it is not relaxed; add 'ordering(relaxed)'
  bits[hash / 8] |= 1 << hash % 8;
}
}
