// The scope option changes nothing on a CPU, and is not for the command line.

// RUN: %atomcc %x86 -O2 -S %s -o %t.ours -Werror=ignored-pragmas && %clang %x86 -O2 -S %s -o %t.stock
// RUN: diff %t.ours %t.stock
// RUN: not %atomcc -fatomic=scope:device -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: {{.*}}scope{{.*}}pragma

int publish(int *p) {
#pragma clang atomic scope(block)
  __atomic_store_n(p + 1, 1, __ATOMIC_SEQ_CST);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  return __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST);
}

void signal_only(int *p) {
#pragma clang atomic scope(system)
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  __atomic_fetch_or(p, 1, __ATOMIC_RELAXED);
}
