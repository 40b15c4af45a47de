// Hand-written loops around atomicCAS, against CUDA's and HIP's own headers.

// DEFINE: %{cuda} = %atomcc %cuda --cuda-device-only --offload-arch=sm_80 -S %s -o -
// DEFINE: %{hip} = %atomcc -x hip %hip -include hip/hip_runtime.h --cuda-device-only -fgpu-rdc \
// DEFINE:   --offload-arch=gfx90a -S %s -o -
// DEFINE: %{check} = -emit-llvm | %python %S/Inputs/updates.py | FileCheck %s --check-prefix
// RUN: %{cuda} -O0 %{check} CUDA
// RUN: %{cuda} -O2 %{check} CUDA
// RUN: %{hip} -O0 %{check} HIP
// RUN: %{hip} -O2 %{check} HIP
// RUN: %{cuda} -O2 > %t.ptx && %ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: FileCheck %s --check-prefix PTX < %t.ptx

// CUDA: add_double: fadd double syncscope("device") monotonic
// HIP: add_double: fadd double syncscope("agent") monotonic !amdgpu.no.fine.grained.memory;
// PTX-LABEL: add_double(
// PTX-NOT: fence
// PTX: atom{{.*}}.add.f64
extern "C" __device__ double add_double(double *address, double v) {
#pragma clang atomic no_fine_grained_memory(on)
  unsigned long long *bits = (unsigned long long *)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(v + __longlong_as_double(assumed)));
  } while (assumed != old);
  return __longlong_as_double(old);
}

// CUDA: max_float: fmax float syncscope("device") monotonic
// HIP: max_float: fmax float syncscope("agent") monotonic !amdgpu.no.fine.grained.memory;
extern "C" __device__ float max_float(float *address, float v) {
#pragma clang atomic no_fine_grained_memory(on)
  int *bits = (int *)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(fmaxf(v, __int_as_float(assumed))));
  } while (assumed != old);
  return __int_as_float(old);
}

// CUDA: min_double: fmin double syncscope("device") monotonic
// HIP: min_double: fmin double syncscope("agent") monotonic !amdgpu.no.fine.grained.memory;
extern "C" __device__ void min_double(double *address, double v) {
#pragma clang atomic no_fine_grained_memory(on)
  unsigned long long *bits = (unsigned long long *)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(fmin(__longlong_as_double(assumed), v)));
  } while (assumed != old);
}

// CUDA-NOT: not_annotated: fadd
// HIP-NOT: not_annotated: fadd
extern "C" __device__ void not_annotated(double *address, double v) {
  unsigned long long *bits = (unsigned long long *)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(v + __longlong_as_double(assumed)));
  } while (assumed != old);
}

#ifndef __HIP__
// CUDA: in_block: fadd double syncscope("block") monotonic
// PTX-LABEL: in_block(
// PTX: atom.relaxed.cta.add.f64
extern "C" __device__ void in_block(double *address, double v) {
#pragma clang atomic lowering(auto)
  unsigned long long *bits = (unsigned long long *)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS_block(bits, assumed, __double_as_longlong(v + __longlong_as_double(assumed)));
  } while (assumed != old);
}
#endif

// CUDA: in_system: monotonic;
// HIP: in_system: {{(syncscope."one-as". )?}}monotonic;
// PTX-LABEL: in_system(
// PTX-NOT: cas
// PTX: atom.relaxed.sys.add.u64
extern "C" __device__ void in_system(long long *address, long long v) {
#pragma clang atomic lowering(auto)
  unsigned long long *bits = (unsigned long long *)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS_system(bits, assumed, (long long)assumed + v);
  } while (assumed != old);
}
