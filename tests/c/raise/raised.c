// The well-known loops become one atomicrmw, with no load before it, at every level and with -g.

// DEFINE: %{check} = -S -emit-llvm %s -o %t.ll && opt -passes=verify -disable-output %t.ll \
// DEFINE:   && %python %S/Inputs/updates.py < %t.ll | FileCheck %s --match-full-lines
// RUN: %atomcc %x86 -DT=float -DBits=int %{check} -DT=float
// RUN: %atomcc %x86 -DT=float -DBits=int -O2 -g %{check} -DT=float
// RUN: %atomcc %x86 -DT=double -DBits=long -g %{check} -DT=double
// RUN: %atomcc %x86 -DT=double -DBits=long -O2 -fsanitize=address %{check} -DT=double
// RUN: %atomcc %x86 -DT=float -DBits=int -O1 -ffast-math %{check} -DT=float
// RUN: %atomcc %gfx90a -ffreestanding -DT=float -DBits=int %{check} -DT=float

#include "Inputs/loops.h"

// CHECK:      add_operator: fadd [[T]] seq_cst;
// CHECK-NEXT: subtract_operator: fsub [[T]] seq_cst;
// CHECK-NEXT: add_double_constant: fadd [[T]] seq_cst;
// CHECK-NEXT: add_product: fadd [[T]] seq_cst;
// CHECK-NEXT: add_generic: fadd [[T]] monotonic;
// CHECK-NEXT: add_c11: fadd [[T]] seq_cst;
// CHECK-NEXT: add_rotated: fadd [[T]] monotonic;
// CHECK-NEXT: add_sync_value: fadd [[T]] seq_cst;
// CHECK-NEXT: subtract_sync_reload: fsub [[T]] seq_cst;
// CHECK-NEXT: add_with_return: fadd [[T]] monotonic;
// CHECK-NEXT: minimum: fmin [[T]] monotonic;
// CHECK-NEXT: maximum: fmax [[T]] monotonic;
// CHECK-NEXT: maximum_or_nan: fmaximum [[T]] monotonic;
