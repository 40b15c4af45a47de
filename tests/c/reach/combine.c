// Under `reach(calls)`, a helper's update is in the caller's loop.

// RUN: %atomcc -O2 -fopenmp -Werror=ignored-pragmas -Rpass=atomcc %s -o %t 2>&1 | FileCheck %s
// RUN: %t && %atomcc -O0 -fopenmp %s -o %t && %t

enum { COUNT = 100000 };
long total, other, length = 5;

static void add(long *cell, long amount) {
  __atomic_fetch_add(cell, amount, __ATOMIC_RELAXED);
}

static void add_many(long *cell, long count) {
  for (long i = 0; i < count; i++)
    // CHECK-DAG: combine.c:[[@LINE+1]]:{{.*}} is combined
    __atomic_fetch_add(cell, i, __ATOMIC_RELAXED);
}

__attribute__((noinline)) void loop_here(long *cell, long count) {
#pragma clang atomic combine(on) reach(calls)
  for (long i = 0; i < count; i++)
    // CHECK-DAG: combine.c:[[@LINE+1]]:{{.*}} is combined
    add(cell, i);
}

__attribute__((noinline)) void loop_there(long *cell, long count) {
#pragma clang atomic combine(on) reach(calls)
  add_many(cell, count);
}

// Each of these reads what it has added, in a loop that `combine` does not cover.
static long switched_off(long *cell, long *seen) {
  long sum = 0;
  for (int round = 0; round < 100; round++) {
#pragma clang atomic combine(off)
    {
#pragma clang atomic combine(on)
      add_many(cell, length);
    }
    sum += *seen;
  }
  return sum;
}

static long jumps_back(long *cell, long *seen) {
  long sum = 0, round = 0;
again:
  __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED);
  sum += *seen;
  if (++round < 1000)
    goto again;
  return sum;
}

__attribute__((noinline)) long uncovered(long *cell, long *seen) {
#pragma clang atomic combine(on) reach(calls)
  long jumped = jumps_back(cell, seen);
  return jumped + switched_off(cell, seen);
}

int main(void) {
  long cell = 0, *volatile same = &cell;
  if (uncovered(same, same) != 500500 + 100 * 1000 + 10 * 5050)
    return 2;
#pragma omp parallel num_threads(4)
  loop_here(&total, COUNT), loop_there(&other, COUNT);
  return total != 4L * COUNT * (COUNT - 1) / 2 || other != total;
}
