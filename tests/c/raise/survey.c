// Listing the source's CAS loops for a remark changes nothing.

// RUN: %atomcc %x86 -O2 -g -gno-key-instructions -S -emit-llvm %s -o %t.ll
// RUN: %atomcc %x86 -O2 -g -gno-key-instructions -S -emit-llvm %s -o - -Rpass=atomcc -Xclang -verify | diff - %t.ll
// RUN: grep atomcc.source.loop %t.ll

#define LOOP(op)                                                                                   \
  float old = *cell, new;                                                                          \
  do                                                                                               \
    new = old op by;                                                                               \
  while (!__atomic_compare_exchange(cell, &old, &new, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))

void add(float *cell, float by) {
  LOOP(+); // expected-remark {{in an annotated block it would become one atomic fadd}}
}

void multiply(float *cell, float by) {
#pragma clang atomic backoff(on)
  LOOP(*); // expected-remark {{its update is not a plain addition}} expected-remark {{backoff makes}}
}

void lone(int *cells, int count) {
  for (int i = 0; i < count; i++)
    __sync_val_compare_and_swap(cells + i, 0, 1);
}
