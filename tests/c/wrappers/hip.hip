// HIP's own headers. Nothing here runs on a GPU: the evidence is the assembly.

// DEFINE: %{hip} = %atomcxx %hip --cuda-device-only -Werror -S %s -o -
// RUN: %{hip} --offload-arch=gfx90a -O2 | FileCheck %s --check-prefix=GFX90A
// RUN: %{hip} --offload-arch=gfx1030 -U__AMDGCN_WAVEFRONT_SIZE -D__AMDGCN_WAVEFRONT_SIZE=32 -O2 | FileCheck %s --check-prefix=GFX1030
// RUN: %{hip} --offload-arch=gfx90a -O0 -emit-llvm | %tags | FileCheck %s --check-prefix=O0

#include <hip/hip_runtime.h>

// GFX90A-LABEL: {{^}}plain:
// GFX90A: global_atomic_cmpswap
extern "C" __global__ void plain(float *p) { atomicAdd(p + threadIdx.x, 1.0f); }

// GFX90A-LABEL: {{^}}fast:
// GFX90A-NOT: cmpswap
// GFX90A: global_atomic_add_f32
// GFX90A-NOT: cmpswap
// GFX90A: global_atomic_add_f32
// O0-DAG: amdgpu.ignore.denormal.mode
extern "C" __global__ void fast(float *p) {
#pragma clang atomic ignore_denormal_mode(on)
  atomicAdd(p + threadIdx.x, 1.0f);
  atomicAdd_system(p + 2 * threadIdx.x, 1.0f);
}

// GFX90A-LABEL: {{^}}fine_grained:
// GFX90A-NOT: atomic_add_f32
// GFX90A: global_atomic_cmpswap
// GFX90A-NOT: atomic_add_f32
// GFX90A: global_atomic_cmpswap
// GFX90A-NOT: atomic_add_f32
extern "C" __global__ void fine_grained(float *p) {
#pragma clang atomic ignore_denormal_mode(on) no_fine_grained_memory(off)
  atomicAdd(p + threadIdx.x, 1.0f);
  __atomic_fetch_add(p + 2 * threadIdx.x, 1.0f, __ATOMIC_RELAXED);
}

// GFX1030-LABEL: {{^}}minimum:
// GFX1030: global_atomic_smin
extern "C" __global__ void minimum(int *p) { atomicMin(p + threadIdx.x, 1); }

// GFX1030-LABEL: {{^}}host_minimum:
// GFX1030-NOT: atomic_smin
// GFX1030: global_atomic_cmpswap
// GFX1030-NOT: atomic_smin
// O0-DAG: none
extern "C" __global__ void host_minimum(int *p) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
  atomicMin(p + threadIdx.x, 1);
}
