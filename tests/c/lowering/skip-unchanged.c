// When nothing changes, the whole update is a load, a comparison and a branch.

// RUN: %atomcc %x86 -O2 -S -fno-asynchronous-unwind-tables %s -o - | grep -v "^ *#\|p2align" | FileCheck %s

// CHECK-LABEL: maximum:
// CHECK-NEXT:    movq (%rdi), %rax
// CHECK-NEXT:  .LBB
// CHECK-NEXT:    cmpq %rsi, %rax
// CHECK-NEXT:    {{jl|jge}}
// CHECK:         lock cmpxchgq
void maximum(long *p, long v) {
#pragma clang atomic skip_unchanged(on)
  __atomic_fetch_max(p, v, __ATOMIC_RELAXED);
}

// CHECK-LABEL: float_minimum:
// CHECK-NEXT:    movq (%rdi), %rax
// CHECK-NEXT:  .LBB
// CHECK-NEXT:    movq %rax, %xmm1
// CHECK-NEXT:    ucomisd
// CHECK-NEXT:    {{ja|jbe}}
// CHECK:         lock cmpxchgq
void float_minimum(double *p, double v) {
#pragma clang atomic skip_unchanged(on)
  __atomic_fetch_min(p, v, __ATOMIC_RELAXED);
}

// CHECK-LABEL: flag:
// CHECK-NEXT:    movl (%rdi),
// CHECK-NOT:     lock
// CHECK:         jne
// CHECK-NEXT:    retq
// CHECK:         lock orl
void flag(int *p, int bits) {
#pragma clang atomic skip_unchanged(on)
  __atomic_fetch_or(p, bits, __ATOMIC_RELAXED);
}
