// Each row of docs/hip.md, under the headers of HIP 5.2 and HIP 7. The evidence is the assembly.

// DEFINE: %{sdk} =
// DEFINE: %{version} =
// DEFINE: %{hip} = %atomcxx %{sdk} --offload-arch=gfx90a --cuda-device-only -Werror -O2 -S %s -o -
// DEFINE: %{rows} = \
// DEFINE:   %{hip} | FileCheck %s --check-prefixes=CHECK,%{version} && \
// DEFINE:   not %{hip} -DNATIVE 2>&1 | FileCheck %s --check-prefix=NATIVE && \
// DEFINE:   %{hip} -Xarch_device -fatomic=no_remote_memory:off,no_fine_grained_memory:off \
// DEFINE:     | FileCheck %s --check-prefix=FLAG

// REDEFINE: %{sdk} = %hip
// REDEFINE: %{version} = KEEPS
// RUN: %{rows}
// REDEFINE: %{sdk} = %hip7
// REDEFINE: %{version} = DROPS
// RUN: %{rows}
// RUN: %{hip} -fatomic=no_remote_memory:on,no_fine_grained_memory:on | FileCheck %s --check-prefixes=CHECK,DROPS
// RUN: %{hip} -D__HIP_ATOMIC_BACKWARD_COMPAT=0 | FileCheck %s --check-prefixes=CHECK,KEEPS

// With the device libraries, the code links. Wrappers take options at -O0 and in wave32 as well.
// RUN: %atomcxx %hip7 --offload-arch=gfx1030 --cuda-device-only --no-gpu-bundle-output -O2 -c %s -o %t
// RUN: llvm-objdump -d --disassemble-symbols=host_minimum %t | FileCheck %s --check-prefix=GFX1030
// RUN: %{hip} -O0 -emit-llvm | %tags | grep amdgpu.ignore.denormal.mode

#include <hip/hip_runtime.h>

// CHECK-LABEL: {{^}}nothing:
// KEEPS:       global_atomic_add_f64
// DROPS:       global_atomic_cmpswap_x2
// CHECK:       s_endpgm
// FLAG-LABEL:  {{^}}nothing:
// FLAG:        global_atomic_cmpswap_x2
// FLAG-LABEL:  {{^}}device_memory:
extern "C" __global__ void nothing(double *p) { atomicAdd(p + threadIdx.x, 1.0); }

// CHECK-LABEL: {{^}}device_memory:
// CHECK:       global_atomic_add_f64
// CHECK:       global_atomic_cmpswap v
extern "C" __global__ void device_memory(double *p, float *q) {
#pragma clang atomic no_remote_memory(on) no_fine_grained_memory(on)
  atomicAdd(p + threadIdx.x, 1.0);
  atomicAdd(q + threadIdx.x, 1.0f);
}

// CHECK-LABEL:   {{^}}host_memory:
// CHECK-NOT:     atomic_add_f
// CHECK-COUNT-3: global_atomic_cmpswap
// CHECK-NOT:     atomic_add_f
extern "C" __global__ void host_memory(double *p, double *q, float *r) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
  atomicAdd(p + threadIdx.x, 1.0);
  __atomic_fetch_add(q + threadIdx.x, 1.0, __ATOMIC_RELAXED);
  atomicAdd_system(r + threadIdx.x, 1.0f);
}

// CHECK-LABEL: {{^}}host_minimum:
// CHECK:       global_atomic_cmpswap
// GFX1030:     global_atomic_cmpswap
extern "C" __global__ void host_minimum(int *p) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
  atomicMin(p + threadIdx.x, 1);
}

// CHECK-LABEL: {{^}}flushes:
// CHECK:       global_atomic_add_f32
extern "C" __global__ void flushes(float *p) {
#pragma clang atomic no_remote_memory(on) no_fine_grained_memory(on) ignore_denormal_mode(on)
  atomicAdd(p + threadIdx.x, 1.0f);
}

// CHECK-LABEL: {{^}}combined:
// CHECK-NOT:   global_atomic
// CHECK:       s_cbranch
// CHECK:       global_atomic_add
// CHECK-NOT:   s_cbranch
// CHECK:       s_endpgm
extern "C" __global__ void combined(int *sums, const int *values, int count) {
#pragma clang atomic combine(on)
  int *sum = sums + threadIdx.x;
  for (int i = 0; i < count; i++)
    atomicAdd(sum, values[i]);
}

// CHECK-LABEL: {{^}}streams:
// CHECK:       global_load_dword {{.*}} glc slc
// CHECK:       global_store_dword {{.*}} glc slc
extern "C" __global__ void streams(float *to, const float *from) {
#pragma clang cache_hint load(from) store(to) reuse(none)
  to[threadIdx.x] = from[threadIdx.x];
}

#ifdef NATIVE
// NATIVE: hip-versions.hip:[[#@LINE+3]]:{{.*}} error: {{.*}}lowering(native)
extern "C" __global__ void refused(float *p) {
#pragma clang atomic lowering(native)
  atomicAdd(p + threadIdx.x, 1.0f);
}
#endif
