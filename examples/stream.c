// A streaming kernel that builds unchanged for every target. Ask what each hint became:
//
//   atomcc -O2 -S -Rpass=atomcc stream.c
//   atomcc -O2 -S -Rpass=atomcc stream.c --target=aarch64-linux-gnu
//   atomcc -O2 -S -Rpass=atomcc stream.c --target=riscv64-linux-gnu -march=rv64gc_zihintntl
//   atomcc -O2 -S -Rpass=atomcc stream.c --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib
//   atomcc -O2 -S -Rpass=atomcc stream.c --target=nvptx64-nvidia-cuda -march=sm_80 \
//          --cuda-feature=+ptx88

// Each element passes once, so none should push other data out of the caches.
void triad(float *restrict a, const float *restrict b, const float *restrict c, float scale,
           long n) {
#pragma clang cache_hint load(b, c) store(a) reuse(none)
#pragma clang cache_hint load(b, c) nvvm.l2_prefetch_size(128B)
  for (long i = 0; i < n; i++)
    a[i] = b[i] + scale * c[i];
}
