// An update's hints stay on the atomic that applies its total, and on no other.

// RUN: %atomcc %nvptx -march=sm_80 -O2 -S -Rpass=atomcc %s -o %t.ptx 2> %t.remarks
// RUN: FileCheck %s < %t.ptx && %ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=dropped --implicit-check-not="not combined" < %t.remarks
// REMARK: is combined
// REMARK: l2_eviction(last) on an atomic update is applied

// Alone, the pass leaves them as metadata.
// RUN: %atomcc %nvptx -march=sm_80 -O2 -S -emit-llvm %s -o - \
// RUN:   | opt -load-pass-plugin=%plugin -passes=atomcc-combine -S | FileCheck %s --check-prefix=ALONE --implicit-check-not=atomcc.hint
// ALONE-COUNT-3: atomicrmw {{.*}} !mem.cache_hint

#define ADD(cell, value, scope) __scoped_atomic_fetch_add(cell, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_##scope)

// CHECK-LABEL: .func sum(
// CHECK:       atom.relaxed.gpu.add.L2::cache_hint.f32
void sum(float *total, const float *terms, int count) {
#pragma clang atomic combine(on)
#pragma clang cache_hint store(total) nvvm.l2_eviction(last)
  for (int i = 0; i < count; i++)
    ADD(total, terms[i], DEVICE);
}

// CHECK-LABEL: .func scatter(
// CHECK:       atom.relaxed.sys.add.L2::cache_hint.f32
void scatter(float *cells, const int *which, int count) {
#pragma clang atomic combine(on)
#pragma clang cache_hint store(cells) nvvm.l2_eviction(last)
  for (int i = 0; i < count; i++)
    ADD(cells + which[i], 1.0f, SYSTEM);
}

// CHECK-LABEL: .func two_ways(
// CHECK-DAG:   atom.relaxed.gpu.add.L2::cache_hint.f32
// CHECK-DAG:   atom.add.f32
void two_ways(float *total, const float *terms, int count) {
#pragma clang atomic combine(on)
  for (int i = 0; i < count; i++) {
    ADD(total, 1.0f, DEVICE);
    {
#pragma clang cache_hint store(total) nvvm.l2_eviction(last)
      ADD(total, terms[i], DEVICE);
    }
  }
}
