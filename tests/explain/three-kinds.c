// A native atomic, an expanded one and a hand-written loop: each with its line and its reason.

// RUN: atomtool explain %s --format json -- %x86 -O2 | %rows | FileCheck %s
// RUN: atomtool explain %s --format json -- %x86 -O0 | %rows | FileCheck %s
// RUN: not atomtool explain %s --deny cas -- %x86 -O2 2>&1 > %t.txt | FileCheck %s --check-prefix=DENY
// RUN: FileCheck %s --check-prefix=TEXT < %t.txt
// RUN: atomtool explain %s --deny cas -- %x86 -O2 -DNATIVE_ONLY
// RUN: atomtool explain %s --compare gfx942,sm_80,znver3,neoverse-v2 -- -O2 | FileCheck %s --check-prefix=GRID
// RUN: not atomtool explain %s --compare gfx90z 2>&1 | FileCheck %s --check-prefix=USAGE

// USAGE: invalid value 'gfx90z'
// GRID: gfx942 sm_80 znver3 neoverse-v2

int native(int *p) {
  return __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);
  // CHECK: three-kinds.c:[[#@LINE-1]] native x86-64 add i32 native {{.*}} try=None {{.*}} | {{.+}}
  // GRID-NEXT: :[[#@LINE-2]] add i32 native {{~?[0-9]+}} native {{~?[0-9]+}} native {{~?[0-9]+}} native
  // TEXT: note: atomic add i32 is a native instruction on x86-64
  // TEXT: [[#@LINE-4]] | return __atomic_fetch_add(p, 1,
}

#ifndef NATIVE_ONLY
float expanded(float *p) {
  return __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE-1]] expanded x86-64 fadd f32 cas {{.*}} try=None {{.*}} | {{.+}}
  // GRID-NEXT: :[[#@LINE-2]] fadd f32 native* {{~?[0-9]+}} native* {{~?[0-9]+}} cas {{~?[0-9]+}} cas
  // DENY: error: {{.*}}three-kinds.c:[[#@LINE-3]]: atomic fadd f32 is a CAS loop on x86-64 (--deny cas)
}

void by_hand(int *p) {
  int old = *p;
  while (!__atomic_compare_exchange_n(p, &old, old * 3, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
  // CHECK-NEXT: :[[#@LINE-1]] by_hand x86-64 cmpxchg i32 source-loop {{.*}} | its update is not a plain
  // DENY-NEXT: :[[#@LINE-2]]: atomic cmpxchg i32 is a CAS loop in the source
}
#endif
// CHECK-NEXT: end

// TEXT: 3 atomics: 1 native, 1 cas, 1 source-loop; 0 resting on a promise.
// TEXT: Costliest first
// TEXT-NEXT: {{cas|source-loop}}
// TEXT-NEXT: {{cas|source-loop}}
// TEXT-NEXT: native
