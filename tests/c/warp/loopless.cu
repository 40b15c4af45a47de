// Kernels with one thread for each element. Each remark is held against the machine code.

// DEFINE: %{flags} = -O2 --cuda-device-only -S %s
// DEFINE: %{remarks} = -Rpass=atomcc -fno-caret-diagnostics 2>&1 | grep combined

// RUN: %atomcxx %cuda --offload-arch=sm_80 %{flags} -o %t.ptx %{remarks} | FileCheck %s
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin && %nvdisasm -c %t.cubin > %t.sass
// RUN: %clangxx %cuda --offload-arch=sm_80 %{flags} -o %t.stock.ptx
// RUN: %ptxas -arch=sm_80 %t.stock.ptx -o %t.cubin && %nvdisasm -c %t.cubin > %t.stock.sass
// RUN: %python %S/Inputs/compare.py %t.sass %t.stock.sass

// RUN: %atomcxx %cuda --offload-arch=sm_60 %{flags} -o %t.ptx %{remarks} | FileCheck %s --check-prefix=SM60

// RUN: %atomcxx -x hip %hip --offload-arch=gfx90a %{flags} -o %t.s %{remarks} | FileCheck %s --check-prefix=AMD
// RUN: FileCheck %s --check-prefix=GCN < %t.s

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#else
#define THREAD threadIdx.x
#define BLOCK blockIdx.x
#endif

// compare.py goes by the first word of a kernel's name.
#define KERNEL(name, T) extern "C" __global__ void name(T *to, const T *x, const int *keys, long n)
#define REDUCTION _Pragma("clang atomic combine(reduction)")
#define ELEMENT long i = BLOCK * 256 + THREAD; if (i >= n) return;

// CHECK: :[[@LINE+5]]:{{.*}} fadd f64 is combined: the lanes of a warp that share an address make one update
// SM60: :[[@LINE+4]]:{{.*}} is not combined: it is in no loop {{.*}}, and this GPU cannot find the lanes that share an address; move the pragma
// AMD: :[[@LINE+3]]:{{.*}} is not combined: it is in no loop {{.*}}, and the backend already makes one update for the wavefront
// GCN-LABEL: {{^}}joined_sum:
// GCN: v_mbcnt_lo
KERNEL(joined_sum, double) { REDUCTION ELEMENT atomicAdd(to, x[i]); }

// CHECK: :[[@LINE+5]]:{{.*}} add i32 is combined: the lanes
// AMD: :[[@LINE+4]]:{{.*}} is not combined: it is in no loop {{.*}}, and this GPU cannot find the lanes
// GCN-LABEL: {{^}}joined_histogram:
// GCN-NOT: v_mbcnt_lo
// GCN: s_endpgm
KERNEL(joined_histogram, int) { REDUCTION ELEMENT atomicAdd(&to[keys[i]], 1); }

// CHECK: :[[@LINE+1]]:{{.*}} add i64 is combined: the lanes
KERNEL(joined_wide_sum, unsigned long long) { REDUCTION ELEMENT atomicAdd(to, x[i]); }

// CHECK: :[[@LINE+4]]:{{.*}} fadd f32 is combined: the lanes
KERNEL(joined_unrolled, float) {
  REDUCTION ELEMENT
  for (int corner = 0; corner < 2; corner++)
    atomicAdd(&to[keys[i] + corner], x[i]);
}

// CHECK: :[[@LINE+4]]:{{.*}} fadd f32 is combined: the lanes
KERNEL(joined_between_barriers, float) {
  REDUCTION
  for (long i = 0; i < n; i++) {
    atomicAdd(to, x[i * 256 + THREAD]);
#ifndef __HIP__
    __syncthreads();
#endif
  }
}

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: it is in no loop {{.*}}, and ptxas already makes one update for the warp
KERNEL(merged_maximum, int) { REDUCTION ELEMENT atomicMax(to + BLOCK % 7, x[i]); }

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: it is in no loop {{.*}}, and ptxas already makes one update for the warp
KERNEL(merged_wide_count, unsigned long long) { REDUCTION ELEMENT if (keys[i]) atomicAdd(to, 1); }

// CHECK: :[[@LINE+4]]:{{.*}} is not combined: its address changes in the loop, and ptxas already makes one update
KERNEL(merged_in_loop, int) {
  REDUCTION
  for (long i = 0; i < n; i++)
    atomicAdd(&to[keys[i]], x[THREAD]);
}

// CHECK: :[[@LINE+3]]:{{.*}} is not combined: it is in no loop {{.*}}, and only under 'combine(reduction)' do the lanes of a warp then make one update [
KERNEL(plain_on, double) {
#pragma clang atomic combine(on)
  ELEMENT atomicAdd(to, x[i]);
}

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: its result is used
KERNEL(plain_used, float) { REDUCTION ELEMENT to[i + 1] = atomicAdd(to, x[i]); }

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: {{.*}}, and each threadIdx.x has a cell of its own
KERNEL(plain_own_cell, float) { REDUCTION ELEMENT atomicAdd(&to[3 * i + n], x[i]); }

// CHECK: :[[@LINE+4]]:{{.*}} is not combined: its address changes in the loop, and each threadIdx.x has a cell of its own
KERNEL(plain_own_cells, float) {
  REDUCTION
  for (long i = THREAD; i < n; i += 256)
    atomicAdd(&to[i], x[i]);
}

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: {{.*}}, and only one threadIdx.x of a warp makes it
KERNEL(plain_first_thread, float) { REDUCTION if (THREAD == 0 && n) atomicAdd(to, x[BLOCK]); }

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: {{.*}}, and only one threadIdx.x of a warp makes it
KERNEL(plain_first_lane, float) { REDUCTION ELEMENT if (THREAD % 32 == 0) atomicAdd(to, x[i]); }

#ifndef __HIP__
// This is how cooperative groups number a block's threads.
#define RANK ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: {{.*}}, and only one threadIdx.x of a warp makes it
KERNEL(plain_first_rank, float) { REDUCTION if (RANK == 0) atomicAdd(to, x[BLOCK]); }

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: {{.*}}, and only one threadIdx.x of a warp makes it
KERNEL(plain_first_of_tile, float) { REDUCTION if (RANK % 32 == 0) atomicAdd(to, x[THREAD]); }

// CHECK: :[[@LINE+1]]:{{.*}} is not combined: {{.*}} each threadIdx.x has a cell of its own
KERNEL(plain_cell_of_rank, float) { REDUCTION atomicAdd(&to[RANK % 32], x[THREAD]); }
#endif

// CHECK: :[[@LINE+1]]:{{.*}} fadd f32 is combined: the lanes
KERNEL(joined_other_threads, float) { REDUCTION ELEMENT if (THREAD != 0) atomicAdd(&to[i / 4], x[i]); }

// CHECK: :[[@LINE+3]]:{{.*}} is not combined: {{.*}}, and shared memory settles its lanes' conflicts
KERNEL(plain_shared, int) {
  __shared__ int bins[64];
  { REDUCTION atomicAdd(&bins[keys[THREAD]], 1); }
  to[THREAD] = bins[n];
}
