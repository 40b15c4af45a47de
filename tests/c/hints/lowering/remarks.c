// A hint whose access the optimiser removes is accounted for, and unrolling repeats no remark.
// RUN: %atomcc --target=riscv64 -march=rv64gc_zihintntl -O2 -Rpass=atomcc -S %s -o %t.s \
// RUN:   -Xclang -verify
// RUN: FileCheck %s < %t.s

int merged(int *p) {
  int first;
  {
#pragma clang cache_hint load(p) reuse(none)
    first = *p; // expected-remark {{on a load is dropped: the optimiser removed the access, or}}
  }
  return first * *p;
}

// CHECK-LABEL: unrolled:
// CHECK-COUNT-3: ntl.s1
void unrolled(int *p) {
#pragma clang cache_hint store(p) reuse(none) riscv.locality(ntl_s1)
  for (int i = 0; i < 3; i++)
    p[8 * i] = i; // expected-remark {{riscv.locality(ntl_s1) on a store is applied}}
}

void atomic(int *p) {
#pragma clang cache_hint store(p) reuse(none)
  // expected-remark@+1 {{on a store is dropped: an atomic access has no non-temporal form}}
  __atomic_store_n(p, 1, __ATOMIC_RELEASE);
}
