// Text names functions as the source does, shows the way to each atomic, and is brief about the rest.

// RUN: atomtool explain %s -- %gfx942 -O2 | FileCheck %s
// RUN: atomtool explain %s --compare x86-64,gfx942 -- -O2 | FileCheck %s --check-prefix=GRID
// RUN: atomtool explain %s --format sarif -- %gfx942 -O2 | FileCheck %s --check-prefix=SARIF

static inline void add(int *p) { __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST); }

namespace grid {
template <int N> void count(int *p) { while (p[N]) add(p); }
template void count<1>(int *);
template void count<2>(int *);
} // namespace grid
// CHECK:      note: atomic add i32 is a native instruction on gfx942
// CHECK-NEXT: text.cpp:10:
// CHECK:      = ordering: seq_cst, system scope, generic memory
// CHECK-NEXT: = cost: {{[0-9]+}} cycles (estimated), {{[a-z]+}}, in void grid::count<1>(int*)
// CHECK-NEXT: = through: add(int*) at text.cpp:7
// CHECK-NEXT: = alike: 1 more, in 1 other function
// CHECK-NOT:  note:

// SARIF:      "codeFlows"
// SARIF:      "text": "add(int*)"
// SARIF:      "fullyQualifiedName": "void grid::count<1>(int*)"
// SARIF:      "fullyQualifiedName": "void grid::count<2>(int*)"

#define LOAD __atomic_load_n(p, __ATOMIC_ACQUIRE)
int sum(int *p) {
  return LOAD + LOAD + LOAD + LOAD + LOAD + LOAD + LOAD + LOAD + LOAD + LOAD + LOAD + LOAD;
}
// CHECK:          2 atomics: 2 native; 0 resting on a promise. 12 other accesses.
// CHECK:          Loads, stores, fences and lone compare-exchanges, costliest first:
// CHECK-COUNT-10: text.cpp:29 load i32 gfx942 {{.*}} ~{{[0-9]+}} warm acquire, system scope
// CHECK-NEXT:     and 2 more

// GRID:          text.cpp:10 add i32 native {{[0-9]+}} seq_cst native ~{{[0-9]+}} seq_cst
// GRID-COUNT-12: text.cpp:29 load i32 {{.*}} acquire
