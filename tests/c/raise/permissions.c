// A raised loop gets the permissions that the user wrote, and none of the target's defaults.

// DEFINE: %{check} = -S -emit-llvm %s -o - | %python %S/Inputs/updates.py | FileCheck %s --check-prefix
// RUN: %atomcc %gfx90a %{check} AMD
// RUN: %atomcc %gfx90a -O2 %{check} AMD
// RUN: %atomcc %nvptx -march=sm_80 -O2 %{check} NV
// RUN: %atomcc %gfx90a -O2 -S %s -o - | FileCheck %s --check-prefix GCN
// RUN: %atomcc %nvptx -march=sm_80 -O2 -S %s -o - | FileCheck %s --check-prefix PTX

typedef __attribute__((address_space(1))) _Atomic float Cell;

// AMD: promises_nothing: fadd float seq_cst;
// NV:  promises_nothing: fadd float seq_cst !atomcc.keep.denormals;
// GCN-LABEL: promises_nothing:
// GCN: global_atomic_cmpswap
// PTX-LABEL: promises_nothing(
// PTX-NOT: {{atom|red}}{{.*}}.add.f32
// PTX: atom{{.*}}.cas.b32
void promises_nothing(Cell *p, float v) {
#pragma clang atomic lowering(auto)
  *p += v;
}

// AMD: promises: fadd float seq_cst !amdgpu.ignore.denormal.mode !amdgpu.no.fine.grained.memory;
// NV:  promises: fadd float seq_cst !atomcc.ignore.denormal.mode !atomcc.no.fine.grained.memory;
// GCN-LABEL: promises:
// GCN-NOT: cmpswap
// GCN: global_atomic_add_f32
// PTX-LABEL: promises(
// PTX: {{atom|red}}{{.*}}.add.f32
void promises(Cell *p, float v) {
#pragma clang atomic no_fine_grained_memory(on) ignore_denormal_mode(on)
  *p += v;
}

// AMD: keeps_its_scope: fadd double syncscope("workgroup{{.*}}") monotonic;
// NV:  keeps_its_scope: fadd double syncscope("block") monotonic
void keeps_its_scope(double *p, double v) {
#pragma clang atomic lowering(auto)
  double old = *p, new;
  do
    new = old + v;
  while (!__scoped_atomic_compare_exchange(p, &old, &new, 1, 0, 0, __MEMORY_SCOPE_WRKGRP));
}
