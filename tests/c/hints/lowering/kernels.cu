// Hinted CUDA kernels keep the accesses that Clang gives them, and gain the qualifiers.
// DEFINE: %{ptx} = %cuda --cuda-device-only -nocudalib --cuda-feature=+ptx88 -S %s
// RUN: %atomcxx %{ptx} --offload-arch=sm_80 -O2 -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: %clangxx %{ptx} --offload-arch=sm_80 -O2 -o - | FileCheck %s --check-prefix=STOCK

// RUN: %atomcxx %{ptx} --offload-arch=sm_80 -O0 -g -o %t.ptx
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: %atomcxx %{ptx} --offload-arch=sm_100 -O2 -o %t.ptx
// RUN: FileCheck %s --check-prefix=WIDE < %t.ptx
// RUN: %ptxas -arch=sm_100 %t.ptx -o %t.cubin

extern "C" {

// CHECK-LABEL: .entry members(
// CHECK: ld.global.nc.L1::no_allocate.L2::256B.v4.b32
// CHECK: st.global.L1::evict_first.v4.b32
// STOCK-LABEL: .entry members(
// STOCK: ld.global.nc.v4.b32
// STOCK: st.global.v4.b32
__global__ void members(float4 *__restrict__ to, const float4 *__restrict__ from) {
#pragma clang cache_hint load(from) nvvm.l1_eviction(no_allocate) nvvm.l2_prefetch_size(256B)
#pragma clang cache_hint store(to) nvvm.l1_eviction(first)
  float4 v = from[threadIdx.x];
  to[threadIdx.x] = {2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w};
}

// CHECK-LABEL: .entry copies(
// CHECK: ld.global.L1::evict_last.v2.b64
// CHECK: st.global.L1::evict_last.v2.b64
__global__ void copies(float4 *to, const float4 *from) {
#pragma clang cache_hint load(from) store(to) nvvm.l1_eviction(last)
  to[threadIdx.x] = from[threadIdx.x];
}

// CHECK-LABEL: .entry loops(
// CHECK: createpolicy.fractional.L2::evict_first.b64 [[POLICY:%rd[0-9]+]], 1.0;
// CHECK-NOT: createpolicy
// CHECK: Loop Header
// CHECK-NOT: createpolicy
// CHECK: ld.global.L2::cache_hint.b32 {{.*}}, [[POLICY]];
// CHECK-NOT: createpolicy
// CHECK: st.global.L2::cache_hint.b32 {{.*}}, [[POLICY]];
// CHECK-NOT: createpolicy
__global__ void loops(float *data, int n) {
#pragma clang cache_hint load(data) store(data) nvvm.l2_eviction(first)
#pragma nounroll
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    data[i] *= 2;
}

// CHECK-LABEL: .entry read_only(
// CHECK: ld.global.nc.L2::64B.b32
// CHECK: st.shared.b32
// CHECK: ld.shared.b32
__global__ void read_only(int *to, const int *from) {
  __shared__ int tile[64];
  {
#pragma clang cache_hint load(from, tile) nvvm.l2_prefetch_size(64B)
    tile[threadIdx.x] = __nvvm_ldg_i(from + threadIdx.x);
    __syncthreads();
    to[threadIdx.x] = tile[63 - threadIdx.x];
  }
}

struct alignas(32) Eight {
  float x[8];
};

// WIDE-LABEL: .entry wide(
// WIDE: st.global.L2::evict_last.v{{4.b64|8.b32}}
__global__ void wide(Eight *to, float value) {
#pragma clang cache_hint store(to) nvvm.l2_eviction(last)
  to[threadIdx.x] = {value, value + 1, value + 2, value + 3, 4, 5, 6, 7};
}
}
