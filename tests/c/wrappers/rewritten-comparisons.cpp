// C++20 rewrites these comparisons, and later takes the result apart again.
// RUN: %atomcxx %x86 -std=c++20 -O1 -g -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines

struct Cell {
  int value;

  bool operator==(int other) {
#pragma clang atomic inherit(on)
    return __atomic_fetch_add(&value, 1, __ATOMIC_RELAXED) == other;
  }

  int operator<=>(int other) {
#pragma clang atomic inherit(on)
    return __atomic_fetch_add(&value, 2, __ATOMIC_RELAXED) - other;
  }
};

int compare(Cell &cell, int *p) {
#pragma clang atomic lowering(cas)
  int unequal = cell != 0;                                         // CHECK: 1: lowering=cas
  int reversed = 0 == cell;                                        // CHECK: 1: lowering=cas
  int less = __atomic_fetch_add(p, 3, __ATOMIC_RELAXED) < cell;    // CHECK: 3: lowering=cas
  return unequal + reversed + less;                                // CHECK: 2: lowering=cas
}
