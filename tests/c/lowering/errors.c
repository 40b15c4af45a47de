// Every error has the atomic's line, with no debug info, and the backend does not crash after it.

// RUN: %atomcc %gfx90a -O2 -S %s -o /dev/null -Xclang -verify
// RUN: %atomcc %gfx90a -O0 -S %s -o /dev/null -Xclang -verify=expected,dead

void loops(float *p, int *q) {
#pragma clang atomic lowering(native)
  // expected-error@+1 {{it needs a CAS loop: the instruction flushes denormals; ignore_denormal_mode(on) would remove the loop}}
  __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);
  // expected-error@+1 {{lowering(native) cannot be met for atomic nand i32}}
  __atomic_fetch_nand(q, 1, __ATOMIC_RELAXED);
  // expected-error@+1 {{lowering(native) cannot be met for atomic fmax f32}}
  __atomic_fetch_max(p, 1, __ATOMIC_RELAXED);
}

void constant(__attribute__((address_space(4))) int *p) {
#pragma clang atomic lowering(auto)
  // expected-error@+1 {{constant memory is read-only}}
  __atomic_fetch_add(p, 1, __ATOMIC_RELAXED);
}

// Only what is left after optimisation must be valid.
void dead(int *q) {
#pragma clang atomic lowering(native)
  int never = 0;
  if (never)
    __atomic_fetch_nand(q, 1, __ATOMIC_RELAXED); // dead-error {{cannot be met}}
}
