// Under ignore_nans, a float minimum or maximum has no loop wherever the integer ones have none.

// RUN: %atomcc %nvptx -march=sm_80 -O2 -S %s -o %t.ptx && FileCheck %s --check-prefix=PTX --implicit-check-not=.cas. < %t.ptx
// RUN: %ptxas -c -arch=sm_80 %t.ptx -o %t.cubin
// RUN: %atomcc %gfx90a -O2 -S %s -o - | FileCheck %s --check-prefix=AMD --implicit-check-not=cmpswap
// RUN: not %atomcc %gfx90a -O2 -S %s -o %t.s -DNANS=off 2>&1 | FileCheck %s --check-prefix=REFUSED

// RUN: %atomcc %nvptx -march=sm_80 -O2 -S %s -o - -DFLAG -fatomic=ignore_nans:on | diff - %t.ptx

#ifndef NANS
#define NANS on
#endif
#define PRAGMA(words) _Pragma(#words)
#define NATIVE(nans) PRAGMA(clang atomic lowering(native) ignore_nans(nans))
#ifdef FLAG
#define ASK _Pragma("clang atomic lowering(native)")
#else
#define ASK NATIVE(NANS)
#endif
typedef __attribute__((address_space(1))) float Float;
typedef __attribute__((address_space(1))) double Double;

// PTX-LABEL: any_sign(
// PTX-DAG:   max.s32
// PTX-DAG:   min.u32
// AMD-LABEL: any_sign:
// AMD-DAG:   global_atomic_smax
// AMD-DAG:   global_atomic_umin
// REFUSED:   lowering(native) cannot be met for atomic fmax f32{{.*}}ignore_nans(on) would remove the loop
float any_sign(Float *p, float v) { ASK
  return __atomic_fetch_max(p, v, __ATOMIC_RELAXED);
}

// A constant's sign is known. gfx90a has the instruction itself for a double.
// PTX-LABEL: known_sign(
// PTX-NOT:   min.s64
// PTX:       max.u64
// PTX-NOT:   min.s64
// AMD-LABEL: known_sign:
// AMD:       global_atomic_min_f64
void known_sign(Double *p) { ASK
  __atomic_fetch_min(p, -2.0, __ATOMIC_RELAXED);
}
