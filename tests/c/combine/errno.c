// A call that only sets errno is no barrier, but it moves an address that is computed from errno.

// RUN: %clang -w %s -o %t -lm && %t
// RUN: %atomcc -O2 %s -o %t -lm -Rpass=atomcc 2> %t.remarks && %t
// RUN: FileCheck %s < %t.remarks

#include <assert.h>
#include <errno.h>
#include <math.h>

long count[200], total;

__attribute__((noinline)) void by_error(double *restrict y, const double *restrict x, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++) {
    y[i] = log(x[i]);
    __atomic_fetch_add(&count[errno], 1, __ATOMIC_RELAXED);
    // CHECK-DAG: :[[#@LINE-1]]:{{.*}} is combined: gathered in a private array
  }
}

__attribute__((noinline)) void sum(long *to, const double *x, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++)
    __atomic_fetch_add(to, log(x[i]) > 0, __ATOMIC_RELAXED);
  // CHECK-DAG: :[[#@LINE-1]]:{{.*}} is combined: gathered in a register
}

int main(void) {
  double x[] = {1, 2, 3, -1, 2, 0}, y[6];
  errno = 0;
  by_error(y, x, 6);
  assert(count[0] == 3 && count[EDOM] == 2 && count[ERANGE] == 1);
  sum(&total, x, 6);
  assert(total == 3);
}
