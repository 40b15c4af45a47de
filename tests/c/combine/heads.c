// The mark before a loop does not part it from a label, an attribute or a directive.

// RUN: %clang -std=c2y -w %s -o %t && %t
// RUN: %atomcc -std=c2y -O2 %s -o %t -Rpass=atomcc 2> %t.remarks && %t
// RUN: FileCheck %s < %t.remarks
// RUN: %atomcc -std=c2y -O2 -fopenacc -w %s -o %t && %t

#include <assert.h>

#define COMBINE _Pragma("clang atomic combine(on)")
#define ADD(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)

[[gnu::noinline]] void breaks(long *total, long *x, long n) {
first:
second:
  for (long i = 0; i < n; i++) {
    COMBINE
    if (x[i] < 0)
      break second;
    ADD(total, x[i]); // CHECK-DAG: :[[#@LINE]]:{{.*}} is combined
  }
}

[[gnu::noinline]] void continues(long *total, long *x, long n) {
  COMBINE
outer:
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      if (x[j] < 0)
        continue outer;
      ADD(total, x[j]); // CHECK-DAG: :[[#@LINE]]:{{.*}} is combined
    }
}

[[gnu::noinline]] void jumps(long *total, long *x, long n) {
  COMBINE
  if (n > 1)
    goto named;
  n = 0;
named:
  for (long i = 0; i < n; i++) {
    if (x[i] < 0)
      break named;
    ADD(total, x[i]); // CHECK-DAG: :[[#@LINE]]:{{.*}} is not combined: it is in no loop
  }
  if (n > 1)
    goto plain;
  n = 0;
plain:
  for (long i = 0; i < n; i++)
    ADD(total, x[i]); // CHECK-DAG: :[[#@LINE]]:{{.*}} is combined
}

[[gnu::noinline]] void directives(long *total, long *x, long n) {
  COMBINE
hinted:
#pragma clang loop unroll_count(2)
  for (long i = 0; i < n; i++)
    ADD(total, x[i]); // CHECK-DAG: :[[#@LINE]]:{{.*}} is combined
#pragma acc parallel loop collapse(2)
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      ADD(total, x[j]);
}

int main(void) {
  long x[] = {1, 2, -10, 20}, totals[4] = {};
  breaks(&totals[0], x, 4);
  continues(&totals[1], x, 4);
  jumps(&totals[2], x, 4);
  directives(&totals[3], x, 4);
  assert(totals[0] == 3 && totals[1] == 12 && totals[2] == 16 && totals[3] == 65);
}
