// A raised loop takes the options that any update does, and a loop that stays takes backoff.

// RUN: %atomcc %x86 -O2 -S -o - %s -Rpass=atomcc -Xclang -verify | FileCheck %s
// RUN: %atomcc %x86 -O0 -g -S -o - %s | grep -c pause | grep -x 3
// RUN: %atomcc %x86 -O2 -S -emit-llvm -o - %s | not grep atomcc-raise
// RUN: %atomcc %nvptx -march=sm_60 -O2 -S -o %t.ptx %s -Rpass=atomcc 2>&1 | grep 'no way to wait'

#define SWAP(p, old, new) __atomic_compare_exchange_n(p, &old, new, 1, 0, 0)

// CHECK-LABEL: volatile_union:
// CHECK-NOT:   (%rsp)
// CHECK:       pause
void volatile_union(double *p, double v) {
#pragma clang atomic backoff(on)
  volatile union { double number; long bits; } old, new;
  do {
    old.number = *p;
    new.number = old.number + v;
    // expected-remark@+1 {{fadd f64 became a CAS loop: backoff waits}}
  } while (!__sync_bool_compare_and_swap((long *)p, old.bits, new.bits));
}

// CHECK-LABEL: sum:
// CHECK-NOT:   cmpxchg
// CHECK:       lock addl
void sum(int *p, const int *v, long n) {
#pragma clang atomic combine(on) backoff(on)
  for (long i = 0; i < n; i++) {
    int old = __atomic_load_n(p, __ATOMIC_RELAXED);
    // expected-remark@+1 {{add i32 is combined}} expected-remark@+1 {{became a native instruction}}
    while (!SWAP(p, old, old + v[i])) {}
  }
}

// CHECK-LABEL: set_bit:
// CHECK-NOT:   cmpxchg
// CHECK:       j{{n?e|b|ae}}
// CHECK:       lock orq
void set_bit(unsigned long *p, int bit) {
#pragma clang atomic skip_unchanged(on)
  unsigned long old = *p;
  while (!SWAP(p, old, old | 1ul << bit)) {} // expected-remark {{skip_unchanged loads first}}
}

// CHECK-LABEL: multiply:
// CHECK:       cmpxchg
// CHECK:       pause
// CHECK:       movl (%rdi)
int multiply(int *p, int v) {
#pragma clang atomic backoff(on)
  int old = *p;
  // expected-remark@+1 {{is not a plain addition}} expected-remark@+1 {{backoff makes this CAS loop wait}}
  while (!SWAP(p, old, old * v)) {}
  return old;
}

// CHECK-LABEL: take:
// CHECK:       pause
void take(int *lock) {
#pragma clang atomic backoff(on)
  // expected-remark@+1 {{is no update}} expected-remark@+1 {{backoff makes this CAS loop wait}}
  while (!__sync_bool_compare_and_swap(lock, 0, 1)) {}
}

// CHECK-LABEL: search:
// CHECK-NOT:   pause
void search(int *slot, int key) {
#pragma clang atomic backoff(on)
  // expected-remark@+1 {{is no update}} expected-remark@+1 {{may be on another address}}
  while (!__sync_bool_compare_and_swap(slot, 0, key))
    slot++;
}
