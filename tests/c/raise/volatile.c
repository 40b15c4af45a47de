// A volatile local keeps a loop from being raised only if something could watch it.

// RUN: %atomcc %x86 -O2 -S -emit-llvm %s -o - -Rpass=atomcc -Xclang -verify | FileCheck %s

#include <setjmp.h>

#define ADD(old) do old = *p; while (!__sync_bool_compare_and_swap(p, old, old + 1))
void watch(volatile int *);

void escapes(int *p) {
#pragma clang atomic lowering(auto)
  volatile int old;
  watch(&old);
  ADD(old); // expected-remark {{stays a loop}}
}

int spans_a_setjmp(int *p, jmp_buf back) {
#pragma clang atomic lowering(auto)
  volatile int old = 0;
  if (setjmp(back))
    return old;
  ADD(old); // expected-remark {{stays a loop}}
  longjmp(back, 1);
}

void is_static(int *p) {
#pragma clang atomic lowering(auto)
  static volatile int old;
  ADD(old); // expected-remark {{stays a loop}}
}

// CHECK-LABEL: @keeps_its_delay(
// CHECK:       atomicrmw add
// CHECK:       load volatile
void keeps_its_delay(int *p) {
#pragma clang atomic lowering(auto)
  volatile int old;
  ADD(old); // expected-remark {{atomic add i32}}
  while (!__sync_bool_compare_and_swap(p, 0, 1)) // expected-remark {{is no update}}
    for (volatile int i = 0; i < 100; i++) {}
}
