// The pragma changes no rule of syntax and adds no warning: other pragmas and declarations that
// must come first in a block still do.

// RUN: %atomcc %x86 -std=c89 -pedantic -Wall -Wextra -Werror -Wno-comment -Wunreachable-code \
// RUN:   -Wno-gnu -fopenmp -O1 -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines

int cell;
#define ADD __atomic_fetch_add(&cell, __LINE__, __ATOMIC_RELAXED)

void after(void) {
#pragma clang atomic no_remote_memory(on)
#pragma clang fp contract(fast)
#pragma STDC FP_CONTRACT OFF
  int old = ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  (void)old;
}

void before(int unused) {
#pragma STDC FP_CONTRACT OFF
#pragma clang fp contract(fast)
#pragma clang diagnostic ignored "-Wshadow"
#pragma unused(unused)
#pragma omp flush(cell)
#pragma clang atomic no_remote_memory(on)
  ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
}

void local_label(int n) {
#pragma clang atomic no_remote_memory(on)
  __extension__({
#pragma clang atomic skip_unchanged(on)
    __label__ again;
  again:
    if (ADD == n) // CHECK-DAG: [[@LINE]]: no.remote.memory skip.unchanged
      goto again;
  });
  switch (n) {
#pragma clang atomic lowering(cas)
  default:
    break;
  }
  {
#pragma clang atomic lowering(cas)
  }
}
