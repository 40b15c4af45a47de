// A raised early exit that is a CAS loop again goes on from the source's own load.

// RUN: %atomcc %gfx90a -O2 -S %s -o - | FileCheck %s
// CHECK:     _load_dwordx2
// CHECK-NOT: _load_
// CHECK:     cmpswap_x2
// CHECK-NOT: {{_load_|cmpswap}}
long least(__attribute__((address_space(1))) long *p, long v) {
#pragma clang atomic lowering(auto)
  long old = __atomic_load_n(p, __ATOMIC_RELAXED);
  if (old <= v)
    return old;
  while (!__atomic_compare_exchange_n(p, &old, v, 1, 0, 0) && v < old) {}
  return old;
}
