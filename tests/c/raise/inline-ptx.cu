// Inline PTX that is one atom or red follows the options that change it, and otherwise stays.

// DEFINE: %{flags} = %cuda --cuda-device-only --offload-arch=sm_90 -S %s
// RUN: %atomcxx %{flags} -O2 -o %t.ptx -fverify-intermediate-code -Xclang -verify -Xclang -verify-ignore-unexpected=note
// RUN: FileCheck %s < %t.ptx
// RUN: %ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: %atomcxx %{flags} -O0 -g -o %t.ptx -w -fverify-intermediate-code && %ptxas -O0 -arch=sm_90 %t.ptx -o %t.cubin
// RUN: atomtool explain %s --format json -- %cuda --cuda-device-only --offload-arch=sm_90 -O2 -w > %t.json
// RUN: %entries < %t.json | FileCheck %s --check-prefix=ENTRY
// RUN: not grep '"packed(on)"' %t.json

#define KERNEL extern "C" __global__ void
#define ATOM(text, kind, at) asm volatile(text " %0,[%1],%2;" : "=" kind(at) : "l"(&at), kind(at) : "memory")

// Each operation and type means what it did.
// CHECK-LABEL: .entry forms(
// CHECK:       atom.relaxed.cta.global.add.u32
// CHECK:       atom.relaxed.cta.global.min.s32
// CHECK:       atom.relaxed.cta.global.max.u32
// CHECK:       atom.acquire.cta.global.and.b32
// CHECK:       atom.release.cta.global.or.b32
// CHECK:       atom.acq_rel.cta.global.xor.b32
// CHECK:       atom.relaxed.cta.global.inc.u32
// CHECK:       atom.relaxed.cta.global.dec.u32
// CHECK:       atom.relaxed.cta.global.min.u64
// CHECK:       atom.relaxed.cta.global.max.s64
// CHECK:       atom.relaxed.cta.global.exch.b64
// CHECK:       atom.relaxed.cta.global.add.f32
// CHECK:       atom.relaxed.cta.global.exch.b32
// CHECK:       atom.relaxed.cta.global.add.f64
// CHECK:       atom.relaxed.cta.global.add.noftz.f16x2
// CHECK:       atom.relaxed.cta.global.add.noftz.bf16x2
// CHECK:       atom.add.noftz.f16
KERNEL forms(int *i, long long *l, float *f, double *d, short *h) {
#pragma clang atomic scope(block)
  ATOM("atom.add.s32", "r", i[0]);
  ATOM("atom.min.s32", "r", i[1]);
  ATOM("atom.sys.max.u32", "r", i[2]);
  ATOM("atom.acquire.gpu.and.b32", "r", i[3]);
  ATOM("atom.or.release.gpu.b32", "r", i[4]);
  ATOM("atom.acq_rel.cluster.global.xor.b32", "r", i[5]);
  ATOM("atom.inc.u32", "r", i[6]);
  ATOM("atom.dec.u32", "r", i[7]);
  ATOM("atom.min.u64", "l", l[0]);
  ATOM("atom.max.s64", "l", l[1]);
  ATOM("atom.exch.b64", "l", l[2]);
  ATOM("atom.add.f32", "f", f[0]);
  ATOM("atom.exch.b32", "f", f[1]);
  ATOM("atom.add.f64", "d", d[0]);
  ATOM("atom.add.noftz.f16x2", "r", i[8]);
  ATOM("atom.add.noftz.bf16x2", "r", i[9]);
  {
#pragma clang atomic scope(written)
    ATOM("atom.add.noftz.f16", "h", h[0]);
  }
}

// CHECK-LABEL: .entry operands(
// CHECK:       atom.relaxed.sys.global.cas.b32 %r{{[0-9]+}}, [%rd{{[0-9]+}}], 5, 16;
// CHECK:       mov.b32 [[MINUS:%r[0-9]+]], -7;
// CHECK:       atom.relaxed.sys.shared.add.u32 {{.*}}, [[MINUS]];
KERNEL operands(int *p) {
#pragma clang atomic scope(system)
  __shared__ int cells[32];
  asm volatile("atom.cas.b32 %0,[%2],%1,0x10;" : "=r"(p[1]) : "n"(5), "l"(p) : "memory");
  unsigned address = __cvta_generic_to_shared(cells + threadIdx.x);
  asm volatile("red.shared.add.u32 [%0],-7;" ::"r"(address) : "memory");
}

// The clobber keeps both stores, and has the second load read again.
// CHECK-LABEL: .entry clobbers(
// CHECK:       ld.global
// CHECK:       st.global
// CHECK:       atom.relaxed.cta.shared.add.u32
// CHECK:       ld.global
// CHECK:       st.global
KERNEL clobbers(float *a, float *b, int v) {
#pragma clang atomic scope(block)
  __shared__ int cell;
  *b = a[threadIdx.x];
  asm volatile("red.add.u32 [%0],%1;" ::"l"(&cell), "r"(v) : "memory");
  *b = a[threadIdx.x] + 1;
}

// No option changes these, so their text stays.
// CHECK-LABEL: .entry unchanged(
// CHECK-NOT:   clobber
// CHECK:       atom.max.gpu.s32 %
// CHECK:       atom.add.relaxed.u32 %
// CHECK-NOT:   clobber
// CHECK:       ret;
KERNEL unchanged(int *i) {
#pragma clang atomic scope(device) ordering(relaxed) lowering(native) ignore_nans(on) backoff(on)
  ATOM("atom.max.gpu.s32", "r", i[0]);
  ATOM("atom.add.relaxed.u32", "r", i[1]);
}

// CHECK-LABEL: .entry no_pragma(
// CHECK-NOT:   clobber
// CHECK:       atom.add.gpu.f64 %
KERNEL no_pragma(double *d) { ATOM("atom.add.gpu.f64", "d", d[0]); }

// A library's test for global memory, where `red` needs no answer, stays too.
// CHECK-LABEL: .func tested(
// CHECK:       isspacep.global
// CHECK-DAG:   atom.relaxed.cta.global.add.u32
// CHECK-DAG:   atom.relaxed.cta.add.u32
extern "C" __device__ __noinline__ void tested(int *p, int v) {
#pragma clang atomic scope(block)
  asm volatile("{ .reg .pred p; isspacep.global p, %0; @p red.global.add.s32 [%0],%1; @!p red.add.s32 [%0],%1; }"
               ::"l"(p), "r"(v) : "memory");
}

// CHECK-LABEL: .entry keeps_denormals(
// CHECK-NOT:   add.f32 {{.*}}[
// CHECK:       cas.b32
KERNEL keeps_denormals(float *f) {
#pragma clang atomic ignore_denormal_mode(off)
  ATOM("atom.add.f32", "f", f[0]);
}

#define LOOP(next)                                                                                 \
  unsigned found = *p, guess;                                                                      \
  do {                                                                                             \
    guess = found;                                                                                 \
    asm volatile("atom.cas.release.sys.b32 %0,[%1],%2,%3;"                                         \
                 : "=r"(found) : "l"(p), "r"(guess), "r"(next) : "memory");                        \
  } while (found != guess)

// CHECK-LABEL: .entry raised(
// CHECK-NOT:   cas
// CHECK:       atom.release.sys.global.xor.b32
// CHECK-NOT:   cas
// CHECK:       ret;
KERNEL raised(unsigned *p, unsigned v) {
#pragma clang atomic lowering(native)
  LOOP(guess ^ v);
}

// CHECK-LABEL: .entry stays(
// CHECK-NOT:   clobber
// CHECK:       atom.cas.release.sys.b32
// ENTRY:       :[[#@LINE+3]] {{.*}} source-loop {{.*}} its update is not a plain addition
KERNEL stays(unsigned *p, unsigned v) {
#pragma clang atomic lowering(auto)
  LOOP(guess * v);
}

// CHECK-LABEL: .entry waits(
// CHECK:       atom.release.sys.global.cas.b32
// CHECK:       nanosleep
KERNEL waits(unsigned *p, unsigned v) {
#pragma clang atomic backoff(on)
  LOOP(guess * v);
}

// Anything more than one plain instruction stays as it is, and a restriction says so.
// CHECK-LABEL: .entry offset(
// CHECK:       red.add.u32 [%rd{{[0-9]+}}+4]
KERNEL offset(int *p, int v) {
#pragma clang atomic scope(system) // expected-warning {{it misses one in inline assembly}}
  asm volatile("red.add.u32 [%0+4],%1;" ::"l"(p), "r"(v) : "memory");
}

// CHECK-LABEL: .entry tied(
// CHECK:       atom.add.u32 [[BOTH:%r[0-9]+]],[%rd{{[0-9]+}}],[[BOTH]];
KERNEL tied(int *p, int v) {
#pragma clang atomic lowering(cas) // expected-warning {{it misses one in inline assembly}}
  asm volatile("atom.add.u32 %0,[%1],%0;" : "+r"(v) : "l"(p) : "memory");
}

// CHECK-LABEL: .entry exchange_with_offset(
// CHECK:       atom.cas.b32
KERNEL exchange_with_offset(int *p) {
#pragma clang atomic scope(system) // expected-warning {{it misses one in inline assembly}}
  asm volatile("atom.cas.b32 %0,[%1+4],0,1;" : "=r"(*p) : "l"(p) : "memory");
}

// Only a library's choice by ordering owns the fence before its atom. This one is the user's.
// CHECK-LABEL: .entry own_fence(
// CHECK:       fence.sc.gpu;
// CHECK:       atom.global.add.u32
KERNEL own_fence(int *i) {
#pragma clang atomic ordering(relaxed)
  asm volatile("fence.sc.gpu;" ::: "memory");
  ATOM("atom.acquire.gpu.add.u32", "r", i[0]);
}
