// `reduction` gathers across a call that may throw, so it is suggested there.

// RUN: atomtool explain %s --format json -- %x86 -O2 | %entries | FileCheck %s

bool is_hit();

void count(long *hits, long tries) {
  for (long i = 0; i < tries; i++)
    if (is_hit())
      __atomic_fetch_add(hits, 1, __ATOMIC_RELAXED);
  // CHECK: :[[#@LINE-1]] atomics add {{.*}} try=combine(reduction) in
}
