// A CAS loop that is an update by itself may be part of a wrapper's lock, and then keeps its ordering.

// DEFINE: %{ir} = %atomcc %x86 -Wno-ignored-pragmas -O2 -fatomic-lower=none -S -emit-llvm %s -o -
// RUN: %{ir} | FileCheck %s

#define WRAPPER(result, name) static inline result name(int *busy, long *sum, int v)
#define INHERIT _Pragma("clang atomic inherit(on)")
#define UPDATE(new)                                                                                \
  for (old = *busy; !__atomic_compare_exchange_n(busy, &old, new, 1, 5, 5);) {}
#define CALLER(wrapper)                                                                            \
  void with_##wrapper(int *busy, long *sum, int v) {                                               \
    _Pragma("clang atomic ordering(relaxed)") wrapper(busy, sum, v);                               \
  }

WRAPPER(int, swap) { INHERIT int old; UPDATE(v) return old; }
WRAPPER(int, set_bits) { INHERIT int old; UPDATE(old | v) return old; }
WRAPPER(void, take) { INHERIT while (!__sync_bool_compare_and_swap(busy, 0, 1)) {} }
WRAPPER(void, give) { INHERIT __sync_fetch_and_sub(busy, 1); }

// CHECK-LABEL: @with_swap(
// CHECK:       cmpxchg {{.*}} monotonic monotonic
CALLER(swap)

// CHECK-LABEL: @with_set_bits(
// CHECK:       atomicrmw or {{.*}} monotonic
CALLER(set_bits)

// CHECK-LABEL: @with_repeated_swap(
// CHECK-NOT:   monotonic
WRAPPER(void, repeated_swap) { INHERIT while (swap(busy, sum, 1)) {} }
CALLER(repeated_swap)

// CHECK-LABEL: @with_repeated_or(
// CHECK-NOT:   monotonic
WRAPPER(void, repeated_or) { INHERIT while (set_bits(busy, sum, 1) & 1) {} }
CALLER(repeated_or)

// CHECK-LABEL: @with_nested(
// CHECK-NOT:   monotonic
WRAPPER(void, nested) { INHERIT int old; do { UPDATE(1) } while (old); }
CALLER(nested)

// CHECK-LABEL: @with_loop_gives(
// CHECK-NOT:   monotonic
WRAPPER(void, loop_gives) {
  INHERIT int old;
  while (!__sync_bool_compare_and_swap(busy, 0, 1)) {}
  *sum += v;
  UPDATE(old - 1)
}
CALLER(loop_gives)

// CHECK-LABEL: @with_helpers(
// CHECK-NOT:   monotonic
// CHECK:       atomicrmw sub {{.*}} seq_cst
WRAPPER(void, helpers) { INHERIT take(busy, sum, v), *sum += v, give(busy, sum, v); }
CALLER(helpers)
