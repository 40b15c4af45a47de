// A later compile's flag raises no loop that a restriction asked for, and makes no promise for one.

// DEFINE: %{first} = %atomcc %gfx90a -O2 -c -emit-llvm %s
// DEFINE: %{promises} = -fatomic=no_fine_grained_memory:on,no_remote_memory:on
// RUN: %{first} -o %t.bc && %{first} -DCALLER -o %t.caller.bc
// RUN: llvm-link %t.bc %t.caller.bc -o %t.linked.bc
// RUN: %atomcc %gfx90a -O2 %{promises} -S %t.linked.bc -o - | FileCheck %s

_Bool swap(long *p, long old, long new), swap_anywhere(long *p, long old, long new);

#ifndef CALLER
// CHECK-LABEL: {{^}}lowered:
// CHECK:       cmpswap
void lowered(double *p, double v) {
#pragma clang atomic no_fine_grained_memory(off) no_remote_memory(off)
  __atomic_fetch_add(p, v, __ATOMIC_RELAXED);
}

_Bool swap(long *p, long old, long new) { return __sync_bool_compare_and_swap(p, old, new); }
_Bool swap_anywhere(long *p, long old, long new) {
#pragma clang atomic no_fine_grained_memory(off) no_remote_memory(off)
  return __sync_bool_compare_and_swap(p, old, new);
}
#else
// CHECK-LABEL: {{^}}restricted:
// CHECK:       cmpswap
void restricted(long *p, long v) {
  long old;
  do old = *p; while (!swap_anywhere(p, old, old | v));
}

// CHECK-LABEL: {{^}}unrestricted:
// CHECK-NOT:   cmpswap
// CHECK:       atomic_or
void unrestricted(long *p, long v) {
  long old;
  do old = *p; while (!swap(p, old, old | v));
}
#endif
