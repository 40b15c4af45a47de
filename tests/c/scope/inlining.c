// Inlining moves no option onto another function's atomics, in either direction.

// RUN: %atomcc %x86 -O2 -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines

int cell;
#define ADD __atomic_fetch_add(&cell, __LINE__, __ATOMIC_RELAXED)

static inline __attribute__((always_inline, nodebug)) int plain(void) {
  return ADD; // CHECK-DAG: [[@LINE]]: none
}

static void annotated(void) {
#pragma clang atomic no_fine_grained_memory(on)
  ADD; // CHECK-DAG: [[@LINE]]: no.fine.grained.memory
}

void caller(int *other) {
  annotated();
  ADD; // CHECK-DAG: [[@LINE]]: none
  {
#pragma clang atomic no_remote_memory(on)
    __atomic_fetch_add(other + plain(), __LINE__, __ATOMIC_RELAXED); // CHECK-DAG: [[@LINE]]: no.remote.memory
  }
}
