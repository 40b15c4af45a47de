// A weighted histogram in HIP. docs/hip.md has the commands.

#include <hip/hip_runtime.h>

// The bins are from hipMalloc. It is a compile error if the add is not one instruction.
__global__ void histogram(float *bins, const unsigned char *keys, const float *weights, int count) {
#pragma clang atomic no_remote_memory(on) no_fine_grained_memory(on)
#pragma clang atomic ignore_denormal_mode(on) lowering(native)
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    atomicAdd(&bins[keys[i]], weights[i]);
}

// The bins are from hipHostMalloc, where the hardware's float add would be lost.
__global__ void host_histogram(float *bins, const unsigned char *keys, const float *weights,
                               int count) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    atomicAdd_system(&bins[keys[i]], weights[i]);
}
