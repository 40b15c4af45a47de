// The tags that carry options leave every pair of atomics ordered, in bitcode for a link and while
// the optimiser runs. tests/released has tags that fail this check.

// DEFINE: %{ordered} = %python %S/Inputs/mmra.py | FileCheck %s
// RUN: %atomcc %x86 -O2 -flto -c %s -o - | llvm-dis | %{ordered}
// RUN: %atomcc %x86 -O2 -flto=thin -c %s -o - | llvm-dis | %{ordered}
// RUN: %atomcc %x86 -O2 -S %s -o %t.s -mllvm -print-before=ipsccp 2>&1 | %{ordered}
// CHECK: {{[4-9]}} tagged, 0 pairs unordered

void native(int *data, int *flag) {
#pragma clang atomic lowering(native)
  __atomic_fetch_add(data, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(flag, 1, __ATOMIC_RELEASE);
}

void others(int *data, int *flag) {
#pragma clang atomic skip_unchanged(on)
  __atomic_fetch_or(data, 1, __ATOMIC_RELAXED);
  {
#pragma clang atomic backoff(on) no_remote_memory(on)
    __atomic_fetch_add(flag, 1, __ATOMIC_ACQUIRE);
  }
}
