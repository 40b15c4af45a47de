// A loop of nothing but atomics, which -DUPDATE=... chooses. -DPROMISE gives
// -fatomic-check something to test.
//
// Usage: PROGRAM THREADS UPDATES, for one or two threads.

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define ONE_CELL __atomic_fetch_add(&cells[0], 1, __ATOMIC_RELAXED)
#define MANY_CELLS                                                             \
  __atomic_fetch_add(&cells[i * 2531 % 4096], 1, __ATOMIC_RELAXED)
#define FLOAT __atomic_fetch_add(&sum, 1.0, __ATOMIC_RELAXED)
#define CALL add_one()

_Alignas(64) long cells[4096];
_Alignas(64) double sum;

__attribute__((noinline)) void add_one(void) { ONE_CELL; }

static void *work(void *updates) {
#ifdef PROMISE
#pragma clang atomic combine(reduction) reach(calls)
#endif
  for (unsigned long i = 0; i < (unsigned long)updates; i++)
    UPDATE;
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  void *updates = (void *)atol(argv[2]);
  pthread_t other;
  pthread_create(&other, NULL, work, atoi(argv[1]) > 1 ? updates : NULL);
  work(updates);
  pthread_join(other, NULL);
  printf("%ld %.0f\n", cells[0], sum);
}
