// Only the annotated function changes, and each atomic that rests on a promise says so.

// RUN: atomtool explain %s --format json -- %gfx90a -O2 | %rows | FileCheck %s
// RUN: atomtool explain %s --format json -- %gfx90a -O2 -munsafe-fp-atomics | %rows \
// RUN:   | FileCheck %s --check-prefix=FLAG
// RUN: atomtool explain %s --format json -- %nvptx -march=sm_80 -O2 | %rows \
// RUN:   | FileCheck %s --check-prefix=PTX
// RUN: %atomcc %gfx90a -O2 -S %s -o - | FileCheck %s --check-prefix=ASM

typedef float __attribute__((address_space(1))) Cell;

// ASM-LABEL: annotated:
// ASM: global_atomic_add_f32
void annotated(Cell *p, float v) {
#pragma clang atomic no_remote_memory(off)
#pragma clang atomic ignore_denormal_mode(on)
  __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
  // CHECK: promises.c:[[#@LINE-1]] annotated gfx90a fadd f32 native warm via=None try=None
  // CHECK-SAME: rests=no_fine_grained_memory(on),ignore_denormal_mode(on)
  // CHECK-SAME: no_remote_memory(off)@pragma:[[#@LINE-5]] ignore_denormal_mode(on)@pragma:[[#@LINE-4]]
  // CHECK-SAME: no_fine_grained_memory(on)@target-default
}

// ASM-LABEL: plain:
// ASM: global_atomic_cmpswap
void plain(Cell *p, float v) {
  __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE-1]] plain gfx90a fadd f32 cas warm via=None try=ignore_denormal_mode(on) rests= no_
  // FLAG: plain gfx90a fadd f32 native {{.*}} ignore_denormal_mode(on)@command-line
  // PTX: plain sm_80 fadd f32 native {{.*}} rests=ignore_denormal_mode(on) ignore_denormal_mode(on)@target-default
}

void integers(int *p, int n) {
  // CHECK-NEXT: :[[#@LINE+1]] integers gfx90a add i32 native hot via=None try=combine(on) rests= no_
  for (int i = 0; i < n; i++) __atomic_fetch_add(p, i, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE+1]] integers gfx90a or i32 native warm {{.*}} rests=no_fine_grained_memory(on),no_remote_memory(on)
  __atomic_fetch_or(p, n, __ATOMIC_RELAXED);
}

void attribute(int *p, int v) {
  [[clang::atomic(remote_memory, fine_grained_memory)]] {
    __atomic_fetch_or(p, v, __ATOMIC_RELAXED);
    // CHECK-NEXT: :[[#@LINE-1]] attribute gfx90a or i32 cas {{.*}} try=no_fine_grained_memory(on) rests= no_remote_memory(off)@attribute:[[#@LINE-2]]
  }
}
// CHECK-NEXT: end
