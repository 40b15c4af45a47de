// As loops.c, for CUDA and HIP.

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

__global__ void native_global(float *cell, int *count) { atomicAdd(count, int(*cell)); }

__global__ void cas_by_value(unsigned long long *cell) {
  unsigned long long seen = *cell, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(cell, assumed, assumed * 3);
  } while (seen != assumed);
}

__global__ void lone_in_a_loop(int *cells, int *winners, int count) {
  for (int i = threadIdx.x; i < count; i += 32)
    if (atomicCAS(&cells[i], 0, 1) == 0)
      winners[i] = 3;
}

#ifndef __HIP__
// The PTX has one `atom` here, and ptxas makes a loop of it.
__global__ void cas_in_shared(float *out, const int *at) {
  __shared__ float bins[32];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[at[threadIdx.x]], 1.f);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
#endif
