// Any other loop stays as Clang wrote it, and a remark says why.

// RUN: %atomcc %x86 -fopenmp -S -emit-llvm %s -o %t.ll -Rpass=atomcc -Xclang -verify
// RUN: %atomcc %x86 -fopenmp -S -emit-llvm %s -o %t.O2.ll -Rpass=atomcc -Xclang -verify -O2
// RUN: not grep atomicrmw %t.ll %t.O2.ll
// RUN: FileCheck %s < %t.O2.ll
// CHECK: cmpxchg {{.*}} !atomcc.source.loop [[WHY:![0-9]+]]
// CHECK: [[WHY]] = !{!"it can end without writing, by a comparison of floating-point numbers, which is fmin or fmax only under ignore_nans(on)"}

// RUN: %atomcc %x86 -fopenmp -c %s -o %t.o
// RUN: %clang %x86 -fopenmp -c %s -o %t.clang.o
// RUN: cmp %t.o %t.clang.o

#define ANNOTATED _Pragma("clang atomic no_remote_memory(on)")
#define SWAP(p, old, new) atomic_compare_exchange_weak(p, &old, new)
#include <stdatomic.h>

typedef _Atomic float Cell;
int attempts;
float next(float);

void skips_the_write(Cell *p, float v) {
  ANNOTATED
  float old = *p;
  while (old < v && !SWAP(p, old, v)) {} // expected-remark {{can end without writing}}
}

void gives_up(Cell *p, float v) {
  ANNOTATED
  float old = *p;
  for (int i = 0; i < 3000; i++)
    if (SWAP(p, old, old + v)) // expected-remark {{can end without writing}}
      break;
}

void misses_a_spurious_failure(int *p, float v) {
  ANNOTATED
  union { int bits; float number; } new;
  int old = *p, assumed;
  do {
    new.bits = assumed = old;
    new.number += v;
    __atomic_compare_exchange_n(p, &old, new.bits, 1, 0, 0); // expected-remark {{without writing}}
  } while (old != assumed);
}

void compares_numbers(Cell *p, float v) {
  ANNOTATED
  float old = *p, assumed;
  do {
    assumed = old;
    atomic_compare_exchange_strong(p, &old, old + v); // expected-remark {{numbers, not bits}}
  } while (old != assumed);
}

void chooses(Cell *p, float v) {
  ANNOTATED
  float old = *p;
  while (!SWAP(p, old, old < v ? v : old)) {} // expected-remark {{by a comparison}}
}

void other_operations(Cell *p, _Atomic int *n, float *plain, float v) {
  ANNOTATED
  float old = *p;
  *p *= v; // expected-remark {{is not a plain addition}}
  *n *= 3; // expected-remark {{is not a plain addition}}
  while (!SWAP(p, old, v - old)) {}     // expected-remark {{is not a plain addition}}
  while (!SWAP(p, old, old + old)) {}   // expected-remark {{is not a plain addition}}
  while (!SWAP(p, old, old + v + v)) {} // expected-remark {{is not a plain addition}}
  while (!SWAP(p, old, old * 2 + v)) {} // expected-remark {{is not a plain addition}}
#pragma omp atomic
  *plain = v - *plain; // expected-remark {{is not a plain addition}}
}

void rounds_twice(Cell *p, _Atomic double *q, double v) {
  ANNOTATED
  *p += v;    // expected-remark {{computes in a wider type}}
  *p += 0.1;  // expected-remark {{computes in a wider type}}
  *q += 1.0L; // expected-remark {{computes in a wider type}}
}

void operand_varies(Cell *p, float v) {
  ANNOTATED
  float old = *p;
  while (!SWAP(p, old, old + old * v)) {}       // expected-remark {{can change between attempts}}
  while (!SWAP(p, old, old + *(float *)p)) {}   // expected-remark {{can change between attempts}}
  while (!SWAP(p, old, old + v)) v *= 2;        // expected-remark {{can change between attempts}}
  float new = old + v;
  while (!SWAP(p, old, new)) new = old + 1;     // expected-remark {{can change between attempts}}
  new = old + v;
  while (!SWAP(p, old, new)) new = old - v;     // expected-remark {{can change between attempts}}
  while (!SWAP(p, old, old + v)) p++;           // expected-remark {{can change between attempts}}
}

void operand_is_overwritten(Cell *p, float *v, float *alias) {
  ANNOTATED
  float old = *p, new = old + *v;
  *alias = 0;
  while (!SWAP(p, old, new)) new = old + *v; // expected-remark {{can change between attempts}}
}

void side_effects(Cell *p, Cell *other, float v) {
  ANNOTATED
  float old = *p;
  while (!SWAP(p, old, old + v)) attempts++;  // expected-remark {{writes to other memory}}
  while (!SWAP(p, old, old + next(v))) {}     // expected-remark {{call that may have side effects}}
  while (!SWAP(p, old, old + *other)) {}      // expected-remark {{another atomic access}}
  while (!SWAP(p, old, old + v)) atomic_thread_fence(5); // expected-remark {{holds a fence}}
}

void expected_is_shared(Cell *p, float *old, float v) {
  ANNOTATED
  while (!SWAP(p, *old, *old + v)) {} // expected-remark {{writes to other memory}}
}

int counts_attempts(Cell *p, float v) {
  ANNOTATED
  int failures = 0;
  for (float old = *p; !SWAP(p, old, old + v);) // expected-remark {{neither the old one nor the new}}
    failures++;
  return failures;
}

void is_volatile(volatile Cell *p, Cell *q, volatile float *v) {
  ANNOTATED
  *p += 1; // expected-remark {{volatile access}}
  float old = *q;
  while (!SWAP(q, old, old + *v)) {} // expected-remark {{volatile access}}
}

void strict(Cell *p, float v) {
#pragma STDC FENV_ACCESS ON
  ANNOTATED
  *p += v; // expected-remark {{strict floating-point environment}}
}

void waits(_Atomic int *lock) {
  ANNOTATED
  for (int free = 0; !SWAP(lock, free, 1);) // expected-remark {{is no update}}
    free = 0;
}

void succeeds_twice(Cell *p, float v) {
  ANNOTATED
  float old = *p;
  while (!SWAP(p, old, old + v) || old < 100) {} // expected-remark {{after it has succeeded}}
  for (int wins = 0; wins < 2;)
    wins += SWAP(p, old, old + v); // expected-remark {{after it has succeeded}}
}

void no_retry(Cell *p, float v, int n) {
  ANNOTATED
  float old = *p;
  for (int i = 0; i < n; i++)
    SWAP(p, old, old + v);
}

// expected-remark@+1 {{in an annotated block it would become one atomic fadd}}
void not_annotated(Cell *p, float v) { *p += v; }
