// RUN: %atomcc --target=amdgcn-amd-amdhsa -nogpulib -mcpu=gfx906 -O2 -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=GFX906
// RUN: %atomcc --target=amdgcn-amd-amdhsa -nogpulib -mcpu=gfx1200 -O2 -S %s -o %t.s -Rpass=atomcc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s --check-prefix=GFX1200 --input-file %t.s
// RUN: %atomcc %gfx90a -O2 -S -emit-llvm -fatomic-lower=annotated %s -o - | FileCheck %s --check-prefix=IR

// PCIe carries only add, swap and compare-and-swap.
// GFX906-LABEL: subtract:
// GFX906-NOT:   atomic_
// GFX906:       flat_atomic_add
// GFX906-NOT:   atomic_
// GFX906:       s_setpc_b64
int subtract(int *p, int v) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
  return __atomic_fetch_sub(p, v, __ATOMIC_RELAXED);
}

// REMARK: [[#@LINE+6]]:{{.*}} atomic fadd f32 became a native instruction
// GFX1200-LABEL: options_on:
// GFX1200:       flat_atomic_add_f32
float options_on(float *p, float v) {
#pragma clang atomic no_remote_memory(on) no_fine_grained_memory(on)
#pragma clang atomic ignore_denormal_mode(on)
  return __scoped_atomic_fetch_add(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// The backend builds this loop on gfx90a, after it has inferred address spaces.
// IR-LABEL: @options_off(
// IR:       atomicrmw fadd
// REMARK: [[#@LINE+6]]:{{.*}} atomic fadd f32 became a native instruction
// GFX1200-LABEL: options_off:
// GFX1200:       flat_atomic_add_f32
float options_off(float *p, float v) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
#pragma clang atomic ignore_denormal_mode(off)
  return __scoped_atomic_fetch_add(p, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// IR-LABEL: @float_subtract(
// IR:       fneg
// IR-NEXT:  atomicrmw fadd {{.*}} !amdgpu.ignore.denormal.mode
float float_subtract(float *p, float v) {
#pragma clang atomic ignore_denormal_mode(on)
  return __atomic_fetch_sub(p, v, __ATOMIC_RELAXED);
}
