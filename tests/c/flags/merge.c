// -fatomic= merges by key with itself and with Clang's own flags, and a pragma wins over both.

// DEFINE: %{amd} = %gfx90a -O1 -S -emit-llvm %s -o -
// DEFINE: %{is} = %tags | FileCheck %s --match-full-lines -DTAGS
// DEFINE: %{both} = "amdgpu.no.fine.grained.memory amdgpu.no.remote.memory"

// RUN: %atomcc %{amd} -fatomic=no_remote_memory:off,no_fine_grained_memory:off | %{is}=none
// RUN: %atomcc %{amd} -fatomic=no_remote_memory:off -fatomic=no_fine_grained_memory:off | %{is}=none
// RUN: %atomcc %{amd} -fatomic=no_remote_memory:off -fatomic=no_remote_memory:on | %{is}=%{both}
// RUN: %atomcc %{amd} -fatomic-remote-memory -fatomic=no_remote_memory:on | %{is}=%{both}
// RUN: %atomcc %{amd} -fatomic=no_remote_memory:off -fno-atomic-remote-memory | %{is}=%{both}
// RUN: %atomcc %{amd} -fatomic=no_remote_memory:on -fatomic-remote-memory -fatomic-fine-grained-memory | %{is}=none
// RUN: %atomcc %{amd} -munsafe-fp-atomics -fatomic=ignore_denormal_mode:off | %{is}=%{both}
// RUN: %atomcc %{amd} -fatomic=ignore_denormal_mode:off -munsafe-fp-atomics \
// RUN:   | %tags | FileCheck %s --check-prefix=UNSAFE
// RUN: %atomcc %{amd} -fplugin-arg-atomcc-atomic=no_remote_memory:off -fno-atomic-remote-memory | %{is}=%{both}
// RUN: %clang -fplugin=%plugin %{amd} -fatomic-fine-grained-memory \
// RUN:   -fplugin-arg-atomcc-atomic=no_remote_memory:off | %{is}=none

// Only Clang's own flag may send HIP's headers down their unsafe path, and only if it has the last word.
// DEFINE: %{macros} = %atomcc %gfx90a -E -dM %s
// RUN: %{macros} -munsafe-fp-atomics | grep UNSAFE_FP_ATOMICS
// RUN: %{macros} -fatomic=ignore_denormal_mode:on | not grep UNSAFE_FP_ATOMICS
// RUN: %{macros} -munsafe-fp-atomics -fatomic=ignore_denormal_mode:off | not grep UNSAFE_FP_ATOMICS

void from_flags(float *p) {
  __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);
  // CHECK: 1: [[TAGS]]
  // UNSAFE: 1: amdgpu.ignore.denormal.mode
}

void from_pragma(float *p) {
#pragma clang atomic no_remote_memory(on) no_fine_grained_memory(off) ignore_denormal_mode(off)
  __atomic_fetch_add(p, 2, __ATOMIC_RELAXED);
  // CHECK: 2: amdgpu.no.remote.memory
}
