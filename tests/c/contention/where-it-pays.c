// The remark says where each option is applied, and why not elsewhere.
// DEFINE: %{cc} = %atomcc -O2 -S -o /dev/null %s -Rpass=atomcc -fno-caret-diagnostics
// RUN: %{cc} %x86 2>&1 | FileCheck %s
// RUN: %{cc} %x86 -Os 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: %{cc} %nvptx -march=sm_60 -DCAS='lowering(cas)' 2>&1 | FileCheck %s --check-prefix=SM60

#ifndef CAS
#define CAS
#endif
#define PRAGMA(words) _Pragma(#words)
#define OPTIONS(words) PRAGMA(clang atomic words)

void waiting(float *sum, int *count, float x) {
  OPTIONS(backoff(on) CAS)
  // CHECK: fadd f32 became a CAS loop: backoff waits after each failed attempt
  // SMALL: fadd f32 {{.*}} backoff is not applied: a longer loop would not pay
  // SM60:  fadd f32 {{.*}} backoff is not applied: the processor has no instruction that waits
  __atomic_fetch_add(sum, x, __ATOMIC_RELAXED);
  // CHECK:     add i32 became a native instruction
  // CHECK-NOT: backoff
  __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
  // CHECK:      fsub f32
  // CHECK-SAME: backoff is not applied: a longer loop would not pay
  if (__builtin_expect(x < 0, 0))
    __atomic_fetch_sub(sum, x, __ATOMIC_RELAXED);
}

void skipping(int *cell, int x) {
#pragma clang atomic skip_unchanged(on)
  // CHECK: or i32 became a native instruction: skip_unchanged loads first
  // SMALL: or i32 {{.*}} skip_unchanged is not applied: a load first would not pay
  __atomic_fetch_or(cell, x, __ATOMIC_RELAXED);
  // CHECK: skip_unchanged is not applied: it is not relaxed
  __atomic_fetch_or(cell, x, __ATOMIC_RELEASE);
  // CHECK: skip_unchanged is not applied: it is volatile
  __atomic_fetch_or((volatile int *)cell, x, __ATOMIC_RELAXED);
  // CHECK: skip_unchanged is not applied: it is not a minimum, maximum, and or or
  __atomic_fetch_add(cell, x, __ATOMIC_RELAXED);
}

void both(float *cell, const float *x, int n) {
#pragma clang atomic skip_unchanged(on) backoff(on)
  // CHECK: fmax f32 became a CAS loop: backoff waits {{.*}}; skip_unchanged loads first
  for (int i = 0; i < n; i++)
    __atomic_fetch_max(cell, x[i], __ATOMIC_RELAXED);
}
