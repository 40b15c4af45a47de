// Each side and architecture has its own entries, with no ptxas, linker or bundler.

// RUN: atomtool explain %s --format json -- %cuda --ptxas-path=/nonexistent -O2 \
// RUN:   --offload-arch=sm_70 --offload-arch=sm_80 | %rows | FileCheck %s --check-prefixes=CHECK,CUDA
// RUN: atomtool explain %s --format json -- -xhip %hip -O0 --offload-arch=gfx90a --offload-arch=gfx942 \
// RUN:   | %rows | FileCheck %s --check-prefixes=CHECK,HIP
// RUN: atomtool explain %s --compare sm_70,sm_90 -- %cuda --offload-arch=sm_80 -O2 \
// RUN:   | FileCheck %s --check-prefix=GRID

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

// GRID: sm_70 sm_90{{$}}
__global__ void kernel(int *p, float *q, const float *from) {
#pragma clang cache_hint load(from) nvvm.l2_prefetch_size(256B)
  atomicAdd(p, 1);
  // CUDA: offload.cu:[[#@LINE-1]] kernel sm_70 add i32 native warm via=atomicAdd
  // CUDA-NEXT: :[[#@LINE-2]] kernel sm_80 add i32 native
  // HIP: offload.cu:[[#@LINE-3]] kernel gfx90a add i32 native warm via=atomicAdd
  // HIP-NEXT: :[[#@LINE-4]] kernel gfx942 add i32 native
  atomicAdd_system(p, 1);
  // CHECK-COUNT-2: :[[#@LINE-1]] kernel {{.*}} add i32 native warm via=atomicAdd_system
  *q = *from;
}

void host(int *p) {
  __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST);
  // CHECK-NEXT: :[[#@LINE-1]] host {{.*}} add i32
}

// CUDA-NEXT: :[[#@LINE-8]] sm_70 nvvm.l2_prefetch_size 256B dropped {{.+}}
// CUDA-NEXT: :[[#@LINE-9]] sm_80 nvvm.l2_prefetch_size 256B applied {{.+}}
// GRID: nvvm.l2_prefetch_size(256B) dropped applied
