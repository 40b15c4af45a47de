// The update orders all that the loop did. The first load goes only if the update stands for it.

// DEFINE: %{check} = -S -emit-llvm %s -o - | %python %S/Inputs/updates.py | FileCheck %s
// RUN: %atomcc %x86 -fatomic=lowering:auto -fopenmp %{check}

#include <stdatomic.h>

#define LOAD(order) atomic_load_explicit(p, memory_order_##order)
#define SWAP(success, failure, v)                                                                  \
  atomic_compare_exchange_weak_explicit(p, &old, old + v, memory_order_##success,                  \
                                        memory_order_##failure)
typedef _Atomic float Cell;

// CHECK: failure_acquires: fadd float acq_rel;
void failure_acquires(Cell *p) {
  for (float old = LOAD(relaxed); !SWAP(release, acquire, 1);) {}
}

// CHECK: first_load_is_stronger: load, fadd float monotonic;
void first_load_is_stronger(Cell *p) {
  for (float old = LOAD(acquire); !SWAP(relaxed, relaxed, 1);) {}
}

// CHECK: first_load_orders_the_operand: load, fadd float seq_cst;
void first_load_orders_the_operand(Cell *p, float *v) {
  for (float old = LOAD(acquire); !SWAP(seq_cst, relaxed, *v);) {}
}

// CHECK: first_load_has_a_fence: load, fadd float monotonic;
void first_load_has_a_fence(Cell *p) {
  float old = LOAD(relaxed);
  atomic_thread_fence(memory_order_acquire);
  while (!SWAP(relaxed, relaxed, 1)) {}
}

// CHECK: first_load_is_used: load, fadd float monotonic;
float first_load_is_used(Cell *p) {
  float first = LOAD(relaxed);
  for (float old = first; !SWAP(relaxed, relaxed, 1);) {}
  return first;
}

// CHECK: each_load_acquires: fadd float acq_rel;
void each_load_acquires(Cell *p) {
  float old;
  do
    old = LOAD(acquire);
  while (!SWAP(release, relaxed, 1));
}

// CHECK: any_ordering: fadd float monotonic, fadd float acquire, fadd float release,
// CHECK-SAME: fadd float acq_rel, fadd float seq_cst;
float any_ordering(Cell *p, memory_order order) {
  float old = LOAD(relaxed);
  while (!atomic_compare_exchange_weak_explicit(p, &old, old + 1, order, memory_order_relaxed)) {}
  return old;
}

// CHECK: open_mp: fadd float monotonic, fadd half monotonic;
void open_mp(float *p, _Float16 *half, float v, _Float16 w) {
#pragma omp atomic
  *p = 2.0 + *p;
#pragma omp atomic
  *half += w;
}

// ordering(relaxed) leaves loads as they are written, and the update stands for those in the loop.
// CHECK: relaxed_by_option: load, fadd float acquire{{[^,]*}}, fadd float monotonic
void relaxed_by_option(Cell *p) {
#pragma clang atomic ordering(relaxed)
  float old;
  do
    old = LOAD(acquire);
  while (!SWAP(seq_cst, seq_cst, 1));
  for (old = LOAD(relaxed); !SWAP(seq_cst, seq_cst, 1);) {}
}
