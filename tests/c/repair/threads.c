// A repaired operator is one atomic update, evaluates each operand once, and gives its own result.
// RUN: %atomcc -O0 -fatomic-lower=all %s -pthread -latomic -o %t && %t
// RUN: %atomcc -O2 -fatomic-lower=all %s -pthread -latomic -o %t && %t
// RUN: %atomcc -O2 -fatomic-lower=all -fsanitize=undefined -fsanitize-trap=all %s -pthread -latomic -o %t && %t
// RUN: %atomcxx -O2 -fatomic-lower=all -x c++ %s -pthread -latomic -o %t && %t
// RUN: gcc -O2 %s -pthread -latomic -o %t && %t
// RUN: atomtool explain %s -- -O2 | FileCheck %s --implicit-check-not=[miscompiled]

#include <assert.h>
#include <pthread.h>

enum { THREADS = 4, EACH = 100000, ALL = THREADS * EACH };
char slots[ALL];
_Atomic(char *) next = slots, unread = slots;
_Atomic int level = 2 * ALL, turned, objects, operands;
_Atomic __int128 wide;
_Atomic float real;
_Atomic long double extended;
_Atomic _Complex float small;
_Atomic _Complex double large;
_Atomic long results;

void *work(void *unused) {
#ifdef __cplusplus
  double one = 1;
#else
  _Complex double one = 1;
#endif
  for (int i = 0; i < EACH; i++) {
    // CHECK: converts the operand to an integer first{{.*}} [miscompiled]
    // CHECK-NEXT: threads.c:[[@LINE+1]]:
    results += *(objects++, &level) += (operands++, -0.5);
    // CHECK: converts the operand to an integer first{{.*}} [miscompiled]
    wide += 1.5;
    // CHECK: a load and a store{{.*}} [miscompiled]
    turned += one;
    // CHECK: a load and a store{{.*}} [miscompiled]
    real += one;
    // CHECK: a load and a store{{.*}} [miscompiled]
    extended += one;
#ifndef __cplusplus
    // CHECK: a load and a store{{.*}} [miscompiled]
    small += 1;
    // CHECK: a load and a store{{.*}} [miscompiled]
    large -= one;
#endif
    // CHECK: the value that it first read{{.*}} [miscompiled]
    *next++ = 1;
    unread++;
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], 0, work, 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], 0);
  assert(level == ALL && wide == ALL && turned == ALL && real == (float)ALL);
  assert(extended == (long double)ALL);
  assert(objects == ALL && operands == ALL && results == (long)ALL * (3 * ALL - 1) / 2);
  for (int i = 0; i < ALL; i++)
    assert(slots[i]);
#ifndef __cplusplus
  _Complex double sum = small, difference = large;
  assert(sum == ALL && difference == -ALL);
  _Atomic _Bool flag = 0;
  // CHECK: low bits in the _Bool{{.*}} [miscompiled]
  flag--;
  assert(*(volatile char *)&flag == 1);
#endif
}
