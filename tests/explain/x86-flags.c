// What x86 does with the flags of a locked instruction is native, and what it does by calls is a loop.

// RUN: %atomcc %x86 -O2 -w -S %s -o - | FileCheck %s --implicit-check-not=cmpxchg
// RUN: not atomtool explain %s --deny cas -- %x86 -O2 -w 2>&1 > /dev/null | FileCheck %s --check-prefix=DENY

// CHECK: lock and
// CHECK: lock or
// CHECK: lock xor
// CHECK: lock xadd
void tests(int *cell, int bits, int *to) {
#pragma clang atomic lowering(native)
  to[0] = __atomic_and_fetch(cell, bits, __ATOMIC_RELAXED) == 0;
  if (__atomic_or_fetch(cell, bits, __ATOMIC_RELAXED) < 0)
    __builtin_trap();
  to[1] = __atomic_xor_fetch(cell, bits, __ATOMIC_RELAXED) != 0;
  to[2] = __atomic_fetch_xor(cell, 1u << 31, __ATOMIC_RELAXED);
}

struct __attribute__((packed)) Record { long count; };

// CHECK: __atomic_compare_exchange
void misaligned(struct Record *record) { __atomic_fetch_add(&record->count, 1, __ATOMIC_RELAXED); }
// DENY:     x86-flags.c:[[#@LINE-1]]:
// DENY-NOT: error
