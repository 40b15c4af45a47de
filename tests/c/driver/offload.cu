// CUDA and HIP kernels that use the builtins directly.

// DEFINE: %{ir} = -nogpuinc -nogpulib -O1 -S -emit-llvm %s -o -
// DEFINE: %{cuda} = %atomcxx -xcuda %cuda --offload-arch=sm_80 %{ir}
// DEFINE: %{hip} = %atomcxx -xhip --offload-arch=gfx90a %{ir}
// DEFINE: %{is} = %tags | FileCheck %s --match-full-lines --check-prefix
// RUN: %{cuda} --cuda-device-only | %{is}=CUDA
// RUN: %{hip} --cuda-device-only | %{is}=HIP
// RUN: %{hip} --cuda-host-only -Xarch_device -fatomic=skip_unchanged:on | %{is}=HOST
// RUN: %{hip} --cuda-device-only -Xarch_device -fatomic=skip_unchanged:on | %tags | grep skip.unchanged

#define ADD(n) __atomic_fetch_add(p, n, __ATOMIC_RELAXED)

__attribute__((device, used)) void device(int *p) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(on)
  ADD(1);
  // CUDA: 1: no.fine.grained.memory
  // HIP:  1: amdgpu.no.fine.grained.memory
}

// lowering(native) is about the device alone here.
__attribute__((host, device)) void both(int *p) {
#pragma clang atomic lowering(native)
  [=] { ADD(2); }();
  // CUDA: 2: lowering=native
  // HOST: 2: none
}

#ifdef __CUDA_ARCH__
__attribute__((global)) void kernel(int *p) {
#pragma clang atomic lowering(cas)
  ADD(3); // CUDA: 3: lowering=cas
}
#elif defined(__HIP_DEVICE_COMPILE__)
__attribute__((global)) void kernel(int *p) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
  __hip_atomic_fetch_add(p, 3, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); // HIP: 3: none
}
#endif
