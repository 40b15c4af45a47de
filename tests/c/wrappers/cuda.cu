// CUDA's own headers. Nothing here runs on a GPU: the evidence is PTX that ptxas accepts.

// DEFINE: %{cuda} = %atomcxx %cuda --offload-arch=sm_90 --cuda-device-only -std=c++20 -Werror -S %s
// RUN: %{cuda} -O2 -o %t.ptx -Rpass=atomcc 2> %t.remarks
// RUN: FileCheck %s < %t.ptx && %ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %{cuda} -O0 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: FileCheck %s --check-prefix=O0 < %t.ptx

#include <cuda/atomic>

// CHECK-LABEL: .entry orderings(
// CHECK-NOT: fence
// CHECK: atom.{{(relaxed.gpu.)?}}global.add.u32
// CHECK: fence.sc.sys
// CHECK: atom.{{.*}}sys.global.add.u32
extern "C" __global__ void orderings(int *p) {
#pragma clang atomic lowering(native)
  atomicAdd(p, 1);
  __atomic_fetch_add(p, 2, __ATOMIC_SEQ_CST);
}

// CHECK-LABEL: .entry scopes(
// CHECK-NOT: fence
// CHECK: atom.relaxed.gpu.global.cas.b32
// CHECK: atom.relaxed.cta.global.cas.b32
// CHECK: atom.relaxed.sys.global.cas.b32
// O0-DAG: atom.relaxed.gpu.cas.b32
// O0-DAG: atom.relaxed.cta.cas.b32
// O0-DAG: atom.relaxed.sys.cas.b32
extern "C" __global__ void scopes(float *p) {
#pragma clang atomic ignore_denormal_mode(off)
  atomicAdd(p, 1.0f);
  atomicAdd_block(p, 1.0f);
  atomicAdd_system(p, 1.0f);
}

// CHECK-LABEL: .entry family(
// CHECK: atom.relaxed.cta.global.max.u32
// CHECK: atom.relaxed.sys.global.min.s32
// CHECK: atom.relaxed.cta.global.inc.u32
// CHECK: atom.relaxed.sys.global.exch.b32
// CHECK: atom.{{.*}}cas.b32
extern "C" __global__ void family(int *p, unsigned *u) {
#pragma clang atomic lowering(native)
  atomicMax_block(u, 1u);
  atomicMin_system(p, 1);
  atomicInc_block(u, 9u);
  atomicExch_system(p, 1);
  atomicCAS_block(p, 1, 2);
}

// RUN: %{cuda} -O2 -emit-llvm -gline-tables-only -o - | %hints | FileCheck %s --check-prefix=HINT
extern "C" __global__ void hinted(float *sum, const float *src) {
#pragma clang cache_hint load(src) store(sum) nvvm.l2_eviction(last)
  float value = __ldg(&src[threadIdx.x]); // HINT: [[@LINE]]: load.0 nvvm.l2_eviction=last
  atomicAdd(sum, value); // HINT: [[@LINE]]: atomicrmw.0 nvvm.l2_eviction=last
  atomicAdd_block(sum + 1, value); // HINT: [[@LINE]]: atomicrmw.0 nvvm.l2_eviction=last
}

extern "C" __global__ void assembly(int *p) {
#pragma clang atomic lowering(cas)
  cuda::atomic_ref<int, cuda::thread_scope_device>(*p).fetch_add(1, cuda::memory_order_relaxed);
  // REMARK: cuda.cu:[[@LINE-1]]:{{.*}} atomic add i32 on global memory became a CAS loop
}
