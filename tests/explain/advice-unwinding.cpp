// A call that may throw does not hide the advice, and advising leaves the object as it is.

// RUN: atomtool explain %s --format json -- %x86 -O2 | %entries | FileCheck %s
// RUN: %atomcxx %x86 -O2 -c %s -o %t.o
// RUN: %atomcxx %x86 -O2 -c %s -o %t.reported.o -fplugin-arg-atomcc-report=%t.json
// RUN: cmp %t.o %t.reported.o

long next();

void add_up(long *total, long count) {
  for (long i = 0; i < count; i++)
    __atomic_fetch_add(total, next(), __ATOMIC_RELAXED);
  // CHECK: :[[#@LINE-1]] atomics add {{.*}} try=combine(reduction) in
}
