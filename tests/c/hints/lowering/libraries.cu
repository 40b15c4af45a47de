// CUDA's own containers take hints, and keep the global address space that Clang finds for them.

// RUN: %atomcxx %cuda -std=c++17 -O2 --cuda-device-only --offload-arch=sm_80 -Werror -S %s -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin

#include <cuda/std/mdspan>
#include <thrust/device_ptr.h>

// CHECK-LABEL: .entry pointers(
// CHECK:       ld.global.L1::evict_first
// CHECK:       st.global.L1::evict_last
extern "C" __global__ void pointers(thrust::device_ptr<float> to, thrust::device_ptr<const float> from) {
#pragma clang cache_hint load(from) nvvm.l1_eviction(first)
#pragma clang cache_hint store(to) nvvm.l1_eviction(last)
  *(to + threadIdx.x) = 2 * from[threadIdx.x];
}

using Matrix = cuda::std::mdspan<float, cuda::std::dextents<int, 2>>;

// CHECK-LABEL: .entry matrices(
// CHECK:       ld.global.L1::evict_first
// CHECK:       st.global.L1::evict_last
extern "C" __global__ void matrices(Matrix to, Matrix from) {
#pragma clang cache_hint load(from) nvvm.l1_eviction(first)
#pragma clang cache_hint store(to) nvvm.l1_eviction(last)
  to(threadIdx.x, 1) = from(1, threadIdx.x);
}
