// The metadata that each option becomes on each kind of target.

// DEFINE: %{tags} = -O1 -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines
// RUN: %atomcc %x86 %{tags} --check-prefixes=OTHER,CPU
// RUN: %atomcc %nvptx -march=sm_80 %{tags} --check-prefixes=OTHER,NVPTX
// RUN: %atomcc %gfx90a %{tags} --check-prefix=AMDGPU

#define ADD(p, n) __atomic_fetch_add(p, n, __ATOMIC_RELAXED)

void on(int *i, float *f, double *d) {
#pragma clang atomic no_remote_memory(on) no_fine_grained_memory(on) ignore_denormal_mode(on)
  ADD(i, 1);
  // OTHER:  1: no.fine.grained.memory no.remote.memory
  // AMDGPU: 1: amdgpu.no.fine.grained.memory amdgpu.no.remote.memory
  ADD(f, 2);
  // OTHER:  2: ignore.denormal.mode no.fine.grained.memory no.remote.memory
  // AMDGPU: 2: amdgpu.ignore.denormal.mode amdgpu.no.fine.grained.memory amdgpu.no.remote.memory
  ADD(d, 3);
  // OTHER:  3: ignore.denormal.mode no.fine.grained.memory no.remote.memory
  // AMDGPU: 3: amdgpu.no.fine.grained.memory amdgpu.no.remote.memory
}

void off(float *f) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off) ignore_denormal_mode(off)
  ADD(f, 4);
  // CPU:    4: none
  // NVPTX:  4: keep.denormals
  // AMDGPU: 4: none
}

// What Clang leaves untagged gets no default of the target's.
void unwritten(int *i, _Atomic int *a) {
#pragma clang atomic skip_unchanged(on)
  ADD(i, 5);
  // OTHER:  5: skip.unchanged
  // AMDGPU: 5: amdgpu.no.fine.grained.memory amdgpu.no.remote.memory skip.unchanged
  __sync_fetch_and_or(i, 6);
  // AMDGPU: 6: skip.unchanged
  ++*a;
  // AMDGPU: 1: skip.unchanged
}
