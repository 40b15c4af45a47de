// A repaired operator is a CAS loop, in each instance of a template that needs one.
// RUN: %atomcxx %x86 -O2 -c %s -o %t.o -Xclang -verify -DLOWERING=native
// RUN: %atomcxx %x86 -O2 -S %s -o - -DLOWERING=auto | FileCheck %s
#define TEXT(...) #__VA_ARGS__
#define ASK(how) _Pragma(TEXT(clang atomic lowering(how)))

template <class T> void add(_Atomic int &cell, T by) {
  ASK(LOWERING)
  cell += by; // expected-error {{lowering(native) cannot be met: this CAS loop stays a loop}}
}

extern "C" {
// CHECK-LABEL: whole:
// CHECK-NOT:   cmpxchg
// CHECK:       lock {{add|inc}}
// CHECK-NOT:   cmpxchg
void whole(_Atomic int &cell, long by) {
  ASK(LOWERING)
  add(cell, by);
  cell += 3.0;
}

// CHECK-LABEL: fraction:
// CHECK:       lock cmpxchg
void fraction(_Atomic int &cell, double by) { add(cell, by); }

// The result is still the atomic object.
// CHECK-LABEL: assigned:
// CHECK:       lock cmpxchg
// CHECK:       xchgl
void assigned(_Atomic int &cell, double by) { (cell += by) = 1; }
}
