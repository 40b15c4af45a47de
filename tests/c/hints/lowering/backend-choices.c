// Where the backend loses a hint, the remark does not promise it.
// DEFINE: %{both} = -O2 -Rpass=atomcc -fno-caret-diagnostics -S %s -o %t.s 2> %t.log \
// DEFINE:   && cat %t.log %t.s | FileCheck %s --check-prefix
// RUN: %atomcc --target=aarch64-linux-gnu -mstrict-align %{both} ARM
// RUN: %atomcc %gfx942 %{both} AMD

#ifdef __aarch64__
typedef float Four __attribute__((vector_size(16)));
typedef float Loose __attribute__((vector_size(16), aligned(4)));
#define STREAM _Pragma("clang cache_hint store(p) reuse(none)")

// ARM: is applied: the access is an stnp, unless LLVM 22 stores these zeros from the zero register
// ARM: is dropped: under strict alignment
// ARM: is applied: the access is an ldnp or an stnp
// ARM-LABEL: zeros:
// ARM:       stp {{[wx]zr}}
// ARM-LABEL: loose:
// ARM-NOT:   stnp
// ARM-LABEL: aligned:
// ARM:       stnp
void zeros(Four *p) { STREAM *p = (Four){0}; }
void loose(Loose *p, Four v) { STREAM *p = v; }
void aligned(Four *p, Four v) { STREAM *p = v; }
#else
#define GLOBAL __attribute__((address_space(1)))

// AMD: is applied: {{.*}} unless all lanes share its address and it becomes a scalar load
// AMD-NOT: global_load
// AMD:     global_store
__attribute__((amdgpu_kernel)) void uniform(GLOBAL float *restrict p, GLOBAL float *restrict q) {
#pragma clang cache_hint load(q) reuse(none)
  p[__builtin_amdgcn_workitem_id_x()] = *q;
}
#endif
