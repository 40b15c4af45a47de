// Updates of one address leave the loop, which then vectorises.

// RUN: %atomcc %x86 -O2 -S -emit-llvm -fatomic-lower=annotated %s -o %t.ll
// RUN: FileCheck %s < %t.ll --implicit-check-not=atomicrmw --implicit-check-not=cmpxchg \
// RUN:   --implicit-check-not=llvm.annotation --implicit-check-not=atomcc.combine

#define ADD(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)

// CHECK-LABEL: @sum(
// CHECK: fadd reassoc <2 x double>
// CHECK: cmpxchg
void sum(double *total, const double *x, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++)
    ADD(total, x[i]);
}

// CHECK-LABEL: @conditional_sum(
// CHECK: fadd reassoc <4 x float>
// CHECK: cmpxchg
void conditional_sum(float *total, const float *x, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++)
    if (x[i] > 0)
      ADD(total, x[i]);
}

// CHECK-LABEL: @several_cells(
// CHECK: add <4 x i32>
// CHECK-DAG: atomicrmw add ptr
// CHECK-DAG: atomicrmw add ptr
// CHECK-DAG: atomicrmw xor ptr
void several_cells(struct { int odd, even, parity; } *s, const int *x, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++) {
    if (x[i] & 1)
      ADD(&s->odd, 1);
    else
      ADD(&s->even, 1);
    __atomic_fetch_xor(&s->parity, x[i], __ATOMIC_RELAXED);
  }
}

// The atomic keeps LLVM from hoisting the pointers and the bound.
// CHECK-LABEL: @through_memory(
// CHECK: add <4 x i32>
// CHECK: atomicrmw add ptr
void through_memory(struct { int *total, *x; long n; } *job) {
#pragma clang atomic combine(on)
  for (long i = 0; i < job->n; i++)
    ADD(job->total, job->x[i]);
}

// CHECK-LABEL: @whole_nest(
// CHECK: atomicrmw add ptr
// CHECK-NEXT: br label %[[END:[0-9]+]]
// CHECK: {{^}}[[END]]:
// CHECK-NEXT: ret void
void whole_nest(int *total, int **rows, long height, long width) {
#pragma clang atomic combine(on)
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      ADD(total, rows[y][x]);
}

// CHECK-LABEL: @each_row(
// CHECK-NOT: alloca
// CHECK: atomicrmw add ptr
void each_row(int *totals, int **rows, long height, long width) {
#pragma clang atomic combine(on)
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      ADD(&totals[y], rows[y][x]);
}
