// CUDA's and HIP's atomicAdd are combined. On NVPTX, a warp's lanes join their updates.

// DEFINE: %{device} = %atomcxx -O2 --cuda-device-only -S -Rpass=atomcc -fno-caret-diagnostics
// RUN: %{device} %cuda --offload-arch=sm_80 %s -o %t.ptx 2>&1 | grep combined | FileCheck %s --check-prefix=SM80
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: %{device} %cuda --offload-arch=sm_60 %s -o %t.ptx 2>&1 | grep combined | FileCheck %s --check-prefix=PLAIN
// RUN: %ptxas -arch=sm_60 %t.ptx -o %t.cubin
// RUN: %{device} -x hip %hip --offload-arch=gfx90a %s -o %t.s 2>&1 | grep combined | FileCheck %s --check-prefix=PLAIN

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define FIRST __builtin_amdgcn_workitem_id_x()
#else
#define FIRST threadIdx.x
#endif

#define COMBINE _Pragma("clang atomic combine(on)")
#define EACH for (int i = FIRST; i < n; i += 256)

// SM80: fadd f32 is combined: gathered in a register, and applied once for each warp
// PLAIN: fadd f32 is combined: gathered in a register, and applied when
// PTX-LABEL: .entry sum
// PTX-NOT: atom
// PTX: match.any.sync.b64
// PTX: atom.{{.*}}add.f32
extern "C" __global__ void sum(float *total, const float *x, int n) {
  COMBINE
  EACH atomicAdd(total, x[i]);
}

// ptxas joins these itself.
// SM80: add i32 is combined: gathered in a register, and applied when
// PLAIN: add i32 is combined: gathered in a register, and applied when
// PTX-LABEL: .entry count
// PTX-NOT: match
extern "C" __global__ void count(int *total, const float *x, int n) {
  COMBINE
  EACH if (x[i] > 0) atomicAdd(total, 1);
}

// SM80: add i32 is combined: the lanes of a warp that share an address make one update
// PLAIN: add i32 is not combined: its address changes in the loop
// PTX-LABEL: .entry histogram
// PTX: match.any.sync.b64
extern "C" __global__ void histogram(int *bins, const int *x, int n) {
  COMBINE
  EACH atomicAdd(&bins[x[i]], 1);
}

// SM80: add i32 is not combined: it would be applied about as often as it is made
// PLAIN: add i32 is not combined: it would be applied about as often as it is made
extern "C" __global__ void in_step(int *total, int n) {
  COMBINE
  EACH {
    atomicAdd(total, 1);
#ifdef __HIP__
    __builtin_amdgcn_s_barrier();
#else
    __syncthreads();
#endif
  }
}
