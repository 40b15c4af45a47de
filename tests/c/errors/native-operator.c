// Clang writes the CAS loop for some operators itself, and lowering(native) must not pass over it.

// RUN: %atomcc %x86 -c %s -o %t.o -Xclang -verify

void operators(_Atomic int *a, int *p, int expected) {
#pragma clang atomic lowering(native)
  *a += 2;
  *a *= 2; // expected-error {{'lowering(native)' cannot be met: Clang makes this update a CAS loop}}
  __atomic_compare_exchange_n(p, &expected, 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
