// A weighted histogram in CUDA. docs/cuda.md has the commands.

// The weights may be denormal, and the hardware's add would take those for zero.
__global__ void exact_histogram(float *bins, const unsigned char *keys, const float *weights,
                                int count) {
#pragma clang atomic ignore_denormal_mode(off)
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    atomicAdd(&bins[keys[i]], weights[i]);
}

// The inputs are read once, so they should not push the bins out of the cache.
__global__ void histogram(float *bins, const unsigned char *keys, const float *weights, int count) {
#pragma clang atomic lowering(native)
#pragma clang cache_hint load(keys, weights) reuse(none)
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    atomicAdd(&bins[keys[i]], weights[i]);
}
