// -fatomic-lower=none lowers what must be lowered, unless the compile prints IR.
// DEFINE: %{none} = %atomcc %nvptx -march=sm_80 -O2 -fatomic-lower=none
// RUN: %{none} -S %s -o - | FileCheck %s --check-prefixes=CHECK,LEFT
// RUN: %{none} -c -emit-llvm %s -o - | llc -mcpu=sm_80 -mattr=+ptx88 | FileCheck %s
// RUN: rm -rf %t && mkdir %t && cd %t && %{none} -save-temps -S %s -o - | FileCheck %s
// RUN: not %{none} -DREFUSED -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=REFUSED

// RUN: %{none} -S -emit-llvm %s -o %t.ll && FileCheck %s --check-prefix=PRINTED < %t.ll
// RUN: atomtool lower %t.ll | llc -mcpu=sm_80 -mattr=+ptx88 | FileCheck %s
// RUN: %{none} -S %t.ll -o - | FileCheck %s
// PRINTED-COUNT-5: atomicrmw

// CHECK-LABEL: raised_float(
// CHECK:       fence.sc.sys
// CHECK:       atom.acquire.sys.cas.b32
void raised_float(_Atomic float *p, float v) {
#pragma clang atomic no_remote_memory(on)
  *p += v;
}

// CHECK-LABEL: raised_double(
// CHECK:       fence.sc.sys
// CHECK:       atom.acquire.sys.add.f64
void raised_double(_Atomic double *p, double v) {
#pragma clang atomic no_remote_memory(on)
  *p += v;
}

// CHECK-LABEL: converted(
// CHECK:       atom.relaxed.sys.add
void converted(int *p) {
#pragma clang atomic no_remote_memory(on)
  __nvvm_atom_sys_add_gen_i(p, 1);
}

// CHECK-LABEL: restricted(
// CHECK:       .cas.b32
void restricted(int *p, int v) {
#pragma clang atomic lowering(cas)
  __nvvm_atom_add_gen_i(p, v);
}

// CHECK-LABEL: permitted(
// LEFT-NOT:    ld.relaxed
// CHECK:       atom.max
void permitted(int *p, int v) {
#pragma clang atomic skip_unchanged(on)
  __nvvm_atom_max_gen_i(p, v);
}

#ifdef REFUSED
int refused(int *p, int v) {
#pragma clang atomic lowering(native)
  // REFUSED: none.c:[[#@LINE+1]]:{{.*}} error: {{.*}}lowering(native)
  return __atomic_fetch_nand(p, v, __ATOMIC_RELAXED);
}
#endif
