// Under `reach(calls)`, a helper's update is in the caller's loop.

// RUN: %atomcc -O2 -fopenmp -Werror=ignored-pragmas -Rpass=atomcc %s -o %t 2>&1 | FileCheck %s
// RUN: %t && %atomcc -O0 -fopenmp %s -o %t && %t

enum { COUNT = 100000 };
long total, other;

static void add(long *cell, long amount) {
  // CHECK: combine.c:[[@LINE+1]]:{{.*}} is combined
  __atomic_fetch_add(cell, amount, __ATOMIC_RELAXED);
}

static void add_many(long *cell, long count) {
  for (long i = 0; i < count; i++)
    // CHECK: combine.c:[[@LINE+1]]:{{.*}} is combined
    __atomic_fetch_add(cell, i, __ATOMIC_RELAXED);
}

__attribute__((noinline)) void loop_here(long *cell, long count) {
#pragma clang atomic combine(on) reach(calls)
  for (long i = 0; i < count; i++)
    add(cell, i);
}

__attribute__((noinline)) void loop_there(long *cell, long count) {
#pragma clang atomic combine(on) reach(calls)
  add_many(cell, count);
}

int main(void) {
#pragma omp parallel num_threads(4)
  loop_here(&total, COUNT), loop_there(&other, COUNT);
  return total != 4L * COUNT * (COUNT - 1) / 2 || other != total;
}
