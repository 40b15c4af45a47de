// What a user sees of a broken promise.

// RUN: cd %S && %atomcc -O2 -Wall -Werror -fatomic-check report.c -o %t
// RUN: sh -c '%t; echo status $?' 2>&1 | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %atomcc -O0 -g -fatomic-check report.c -o %t
// RUN: sh -c '%t; echo status $?' 2>&1 | FileCheck %s --match-full-lines --strict-whitespace

// A second compile, of IR that has its checks, adds none.
// RUN: %atomcc -O1 -fatomic-check -c -emit-llvm report.c -o %t.bc
// RUN: %atomcc -O1 -fatomic-check %t.bc -o %t
// RUN: sh -c '%t; echo status $?' 2>&1 | FileCheck %s --match-full-lines --strict-whitespace

// RUN: %atomcc -O2 -fatomic-check -fno-atomic-check -S %s -o - | not grep __atomcc_check
// RUN: not %atomcc -fatomic-check -fatomic-profile %s -o %t 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: error: '-fatomic-profile' cannot be used with '-fatomic-check'

// RUN: %atomcc %gfx90a -O2 -fatomic-check -DKERNEL -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: %atomcc %gfx90a -O2 -DKERNEL -S %s -o - | diff - %t.s
// DEVICE: note: '-fatomic-check' leaves the code for 'amdgcn-amd-amdhsa' as it is

__attribute__((noinline)) long walk(long *count, const long *seen, long n) {
#pragma clang atomic combine(on)
  long sum = 0;
  for (long i = 0; i < n; i++) {
    sum += seen[0];
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
  }
  return sum;
}
//      CHECK:atomcc: report.c:[[@LINE-5]]: broken promise 'combine(on)': this reads a location for which this thread has updates pending
// CHECK-NEXT:  report.c:[[@LINE-9]]: promised here
// CHECK-NEXT:  report.c:[[@LINE-6]]: updated here
// CHECK-NEXT:499500 999000
// CHECK-NEXT:status 66

#ifndef KERNEL
#include <stdio.h>

long count;

int main(void) {
  long first = walk(&count, &count, 1000);
  printf("%ld %ld\n", first, walk(&count, &count, 1000) - 500500);
}
#endif
