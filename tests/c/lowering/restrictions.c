// lowering(cas) and lowering(native) hold in the final assembly at every level.

// DEFINE: %{flags} =
// DEFINE: %{as} =
// DEFINE: %{check} = -S %s -o - | FileCheck %s --check-prefixes=ALL,%{as}
// DEFINE: %{levels} = %atomcc %{flags} -O0 %{check} && %atomcc %{flags} -O1 %{check} \
// DEFINE:   && %atomcc %{flags} -O3 %{check} && %atomcc %{flags} -Oz %{check}
// REDEFINE: %{flags} = %x86
// REDEFINE: %{as} = X86
// RUN: %{levels}
// REDEFINE: %{flags} = --target=aarch64-linux-gnu -march=armv8.1-a
// REDEFINE: %{as} = ARM
// RUN: %{levels}
// REDEFINE: %{flags} = --target=riscv64-linux-gnu -march=rv64gc_zacas
// REDEFINE: %{as} = RISCV
// RUN: %{levels}
// REDEFINE: %{flags} = %gfx942
// REDEFINE: %{as} = AMDGPU
// RUN: %{levels}
// REDEFINE: %{flags} = %nvptx -march=sm_80
// REDEFINE: %{as} = NVPTX
// RUN: %{levels}

// And through a link that knows nothing of atomcc, and where functions are merged.
// RUN: %atomcc %x86 -O2 -flto -c %s -o %t.o
// RUN: %clang %x86 -O2 -S -x ir %t.o -o - | FileCheck %s --check-prefixes=ALL,X86
// RUN: %atomcc %x86 -O2 -flto=thin -fatomic-lower=none -c %s -o %t.o
// RUN: %clang %x86 -O2 -S -x ir %t.o -o - | FileCheck %s --check-prefixes=ALL,X86
// REDEFINE: %{as} = X86
// RUN: %atomcc %x86 -O0 -Xclang -fmerge-functions %{check}

// ALL-LABEL: {{forced[:(]}}
// X86:       cmpxchg
// ARM:       cas w
// RISCV:     amocas.w
// AMDGPU:    atomic_cmpswap
// NVPTX:     .cas.b32
int forced(int *p, int v) {
#pragma clang atomic lowering(cas)
  return __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
}

// ALL-LABEL: {{unforced[:(]}}
// X86:       xadd
// ARM:       ldadd
// RISCV:     amoadd.w
// AMDGPU:    atomic_add
// NVPTX:     .add.u32
int unforced(int *p, int v) {
#pragma clang atomic lowering(auto)
  return __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
}

// The optimiser would merge these two, and lose the restriction.
// ALL-LABEL: {{branches[:(]}}
// X86:       cmpxchg
// ARM:       cas w
// RISCV:     amocas.w
// AMDGPU:    atomic_cmpswap
// NVPTX:     .cas.b32
int branches(int *p, int v, int which) {
  if (which) {
#pragma clang atomic lowering(cas)
    return __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
  }
  return __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
}

// The optimiser would make this an exchange, which only x86 and AArch64 have for a byte.
// ALL-LABEL: {{clear[:(]}}
// ALL-NOT:   {{cmpxchg|cmpswap|cas[ .b]|lr\.w}}
// X86:       lock andb
// ARM:       ldclrb
// RISCV:     amoand.w
// AMDGPU:    atomic_and
// NVPTX:     .and.b32
void clear(char *p) {
#pragma clang atomic lowering(native)
  __atomic_fetch_and(p, 0, __ATOMIC_RELAXED);
}
