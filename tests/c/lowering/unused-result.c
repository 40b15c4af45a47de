// At -O0 Clang stores every result. Under lowering(native), only one that can be read is used.

// RUN: %atomcc %x86 -O0 -S %s -o - | FileCheck %s --implicit-check-not=cmpxchg
// RUN: %atomcc %x86 -O0 -S %s -o /dev/null -DUSED -Xclang -verify

// CHECK: lock orl
// CHECK: lock andl
// CHECK: lock xorw
void unused(int *p, _Atomic short *q, int v) {
#pragma clang atomic lowering(native)
  __atomic_fetch_or(p, v, __ATOMIC_RELAXED);
  __atomic_and_fetch(p, v, __ATOMIC_RELAXED);
  *q ^= v;
}

#ifdef USED
void escape(int *);

int used(int *p, int v) {
#pragma clang atomic lowering(native)
  int read = __atomic_fetch_or(p, v, __ATOMIC_RELAXED);          // expected-error {{cannot be met}}
  int escapes = __atomic_fetch_or(p, v, __ATOMIC_RELAXED);       // expected-error {{cannot be met}}
  volatile int seen = __atomic_fetch_or(p, v, __ATOMIC_RELAXED); // expected-error {{cannot be met}}
  *p = __atomic_fetch_or(p, v, __ATOMIC_RELAXED);                // expected-error {{cannot be met}}
  escape(&escapes);
  return read;
}
#endif
