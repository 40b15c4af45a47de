// No sanitizer takes the probes or the runtime for a fault, and each still finds the program's own.
// DEFINE: %{build} = %atomcc -O1 -fatomic-profile -fno-sanitize-recover=all -pthread %s -o %t
// DEFINE: %{run} = env ATOMCC_PROFILE=%t.profile %t
// DEFINE: %{check} = %{run} && %sites %t.profile | FileCheck %s && rm %t.profile
// RUN: %{build} -fsanitize=address,undefined && %{check}
// RUN: not %{run} beyond 2>&1 | grep heap-buffer-overflow
// RUN: %{build} -fsanitize=thread && %{check}
// RUN: not %{run} races 2>&1 | grep 'data race'
// RUN: %{build} -fsanitize=memory && %{check}
// RUN: not %{run} unset 2>&1 | grep use-of-uninitialized-value

#include <pthread.h>
#include <stdlib.h>

int *cells, beyond, races, raced;
float sum;

static void *work(void *unused) {
  // What MemorySanitizer knows of the stack below is then "not set".
  volatile char unset[1 << 16];
  unset[0] = 0;
  for (int i = 0; i < 100000; i++) {
    // CHECK: add atomics=200000 failures=0 cells=4
    __atomic_fetch_add(&cells[i % 4 + beyond], 1, __ATOMIC_RELAXED);
    // CHECK: fadd atomics=200000
    __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
  }
  if (races)
    raced++;
  return 0;
}

int main(int argc, char **argv) {
  char fault = argc > 1 ? argv[1][0] : 0;
  beyond = fault == 'b', races = fault == 'r';
  cells = calloc(4, sizeof *cells);
  pthread_t other;
  pthread_create(&other, 0, work, 0);
  work(0);
  pthread_join(other, 0);
  return fault == 'u' ? *(volatile int *)malloc(4) : sum != 200000;
}
