// RUN: %atomcc %nvptx -march=sm_86 -O2 -S %s -o %t.ptx
// RUN: FileCheck %s --input-file %t.ptx --implicit-check-not=fence.
// RUN: %ptxas -c -arch=sm_86 %t.ptx -o %t.o
// RUN: %atomcc %nvptx -march=sm_86 -O0 -g -S %s -o %t.ptx
// RUN: %ptxas -c -arch=sm_86 %t.ptx -o %t.o
// RUN: not %atomcc %nvptx -march=sm_86 -O2 -S -DKEEP %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=ERROR

#define SHARED __attribute__((address_space(3)))
#define GLOBAL __attribute__((address_space(1)))

// CHECK-LABEL: native(
// CHECK:       atom{{.*}}.add.f32
float native(float *p, float v) {
#pragma clang atomic lowering(native)
#ifdef KEEP
#pragma clang atomic ignore_denormal_mode(off)
#endif
  // ERROR:      [[#@LINE+2]]:{{[0-9]+}}: error: lowering(native) cannot be met for atomic fadd f32
  // ERROR-SAME: flushes denormals{{.*}} ignore_denormal_mode(on) would remove the loop
  return __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
}

// CHECK-LABEL: denormal(
// CHECK:       atom.relaxed.sys.cas.b32
// CHECK:       atom.relaxed.sys.global.cas.b32
// CHECK:       atom.relaxed.sys.shared.add.f32
void denormal(float *generic, GLOBAL float *global, SHARED float *shared) {
#pragma clang atomic ignore_denormal_mode(off)
  __atomic_fetch_add(generic, 1e-40f, __ATOMIC_RELAXED);
  __atomic_fetch_add(global, 1e-40f, __ATOMIC_RELAXED);
  __atomic_fetch_add(shared, 1e-40f, __ATOMIC_RELAXED);
}

// Clang drops the first one's scope, and writes the second as the third.
// CHECK-LABEL: scopes(
// CHECK:       fence.sc.cta;
// CHECK:       atom.acquire.cta.add.u32
// CHECK:       atom.add.u32
// CHECK:       fence.sc.sys;
// CHECK:       atom.acquire.sys.add.u32
void scopes(int *p) {
#pragma clang atomic lowering(auto)
  __scoped_atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP);
  __nvvm_atom_add_gen_i(p, 2);
  __atomic_fetch_add(p, 3, __ATOMIC_SEQ_CST);
}
