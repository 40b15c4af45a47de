// A hint that the backend would lose is kept from it, or is reported as dropped.
// DEFINE: %{both} = -O2 -Rpass=atomcc -fno-caret-diagnostics -S %s -o %t.s 2> %t.log \
// DEFINE:   && cat %t.log %t.s | FileCheck %s --check-prefix
// RUN: %atomcc --target=aarch64-linux-gnu -mstrict-align %{both} ARM
// RUN: %atomcc %gfx942 %{both} AMD

#ifdef __aarch64__
typedef float Four __attribute__((vector_size(16)));
typedef float Loose __attribute__((vector_size(16), aligned(4)));
#define STREAM _Pragma("clang cache_hint store(p) reuse(none)")

// ARM: is applied: the access is an stnp, from a vector register
// ARM: is dropped: under strict alignment
// ARM-COUNT-2: is applied: the access is an stnp [
// ARM-LABEL: zeros:
// ARM:       stnp
// ARM-LABEL: loose:
// ARM-NOT:   stnp
// ARM-LABEL: aligned:
// ARM:       stnp
// ARM-LABEL: advancing:
// ARM:       stnp
void zeros(Four *p) { STREAM *p = (Four){0}; }
void loose(Loose *p, Four v) { STREAM *p = v; }
void aligned(Four *p, Four v) { STREAM *p = v; }
Four *advancing(Four *p, Four v) { STREAM *p++ = v; return p; }
#else
#define GLOBAL __attribute__((address_space(1)))

#define STREAM _Pragma("clang cache_hint load(next) reuse(none)")
#define KERNEL(name) __attribute__((amdgpu_kernel)) void name(GLOBAL int *restrict next, GLOBAL int *restrict out, int steps)
#define LANE __builtin_amdgcn_workitem_id_x()

// AMD-COUNT-2: is dropped: all lanes share its address
// AMD:         is applied: the access is non-temporal [
// AMD-LABEL:   chase_one:
// AMD-NOT:     global_load
// AMD-LABEL:   first_lane:
// AMD-NOT:     global_load
// AMD-LABEL:   chase:
// AMD:         global_load_dword {{.*}} nt
KERNEL(chase_one) { STREAM
  int at = 0;
#pragma nounroll
  for (int i = 0; i < steps; i++) at = next[at];
  *out = at;
}
KERNEL(first_lane) { STREAM out[LANE] = next[__builtin_amdgcn_readfirstlane(LANE)]; }
KERNEL(chase) { STREAM
  int at = LANE;
#pragma nounroll
  for (int i = 0; i < steps; i++) at = next[at];
  out[LANE] = at;
}
#endif
