// A hint, honoured or not, leaves an atomic the ordering and scope that Clang gives it.
// DEFINE: %{ptx} = %nvptx -march=sm_80 -S %s -o -
// RUN: %clang %{ptx} -O2 -w | FileCheck %s
// RUN: %atomcc %{ptx} -O0 | FileCheck %s
// RUN: %atomcc %{ptx} -O2 | FileCheck %s --check-prefixes=CHECK,HINTED
// RUN: %atomcc %{ptx} -O2 -fatomic-lower=none | FileCheck %s

// CHECK-LABEL: system(
// CHECK:       atom{{(.relaxed)?}}.sys.
// HINTED-SAME: L2::cache_hint
void system(int *p) {
#pragma clang cache_hint store(p) reuse(none)
  __nvvm_atom_sys_add_gen_i(p, 1);
}

// CHECK-LABEL: ignored(
// CHECK:       atom{{(.relaxed)?}}.sys.
void ignored(int *p) {
#pragma clang cache_hint store(p) x86.locality(nontemporal)
  __nvvm_atom_sys_max_gen_i(p, 1);
}

// CHECK-LABEL: block(
// CHECK:       atom{{(.relaxed)?}}.cta.
// HINTED-SAME: L2::cache_hint
void block(float *p) {
#pragma clang cache_hint store(p) reuse(none)
  __nvvm_atom_cta_add_gen_f(p, 1);
}

// Clang widens this scope, and only an atomic option restores it.
// CHECK-LABEL: looped(
// CHECK:       atom.relaxed.sys.cas
void looped(int *p, int v) {
#pragma clang cache_hint store(p) reuse(none)
  __scoped_atomic_fetch_nand(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}
