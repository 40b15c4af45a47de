// explain and audit agree on libcu++, cuda_fp16.h and cuda_bf16.h, in each memory space.

// DEFINE: %{compare} = %with-nvidia-tools %python -B %S/Inputs/compare.py %s %cuda --cuda-device-only -O2 -std=c++20
// RUN: %{compare} --offload-arch=sm_80 | FileCheck %s
// RUN: %{compare} --offload-arch=sm_90 | FileCheck %s
// CHECK: loop {{[1-9][0-9]+}}, native {{[1-9][0-9]+}}

#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "Inputs/kernels.h"

#define MEMBER(name)                                                                               \
  OPERATION(name, cuda::atomic_ref<T, cuda::thread_scope_device>(*cell).name(value))
MEMBER(exchange) MEMBER(fetch_add) MEMBER(fetch_sub) MEMBER(fetch_or) MEMBER(fetch_min)
OPERATION(header_add, atomicAdd(cell, value))

void launch(const void **to) {
  kernels<exchange, fetch_add, fetch_sub, fetch_or, fetch_min>::of<short, int, long long, float, double>(to);
  kernels<header_add>::of<__half, __half2, __nv_bfloat16, __nv_bfloat162>(to);
}
