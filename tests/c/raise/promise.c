// A loop that compares floats is raised on a promise, which explain suggests and then lists, even
// where the instruction itself needs none.

// RUN: atomtool explain %s -- %gfx90a -O2 | FileCheck %s
// RUN: not atomtool explain %s --deny promise -- %x86 -O2
// RUN: atomtool explain %s --deny promise -- %x86 -O2 -DUNPROMISED

#define GREATEST                                                                                   \
  double old = *p, new;                                                                            \
  do new = old < v ? v : old; while (!__atomic_compare_exchange(p, &old, &new, 1, 0, 0))

// CHECK:      promise.c:[[#@LINE+3]]:
// CHECK:      #pragma clang atomic no_fine_grained_memory(on) ignore_nans(on)
void plain(double *p, double v) {
  GREATEST;
}

#ifndef UNPROMISED
// CHECK:      promise.c:[[#@LINE+4]]:
// CHECK:      rests on: {{.*}}ignore_nans(on)
void promised(double *p, double v) {
#pragma clang atomic no_fine_grained_memory(on) ignore_nans(on)
  GREATEST;
}
#endif
