// No sanitizer objects to the storage, and AddressSanitizer still finds a bad
// update that was gathered.

// DEFINE: %{build} = %atomcc -O2 -g -pthread %s -o %t
// RUN: %{build} -fsanitize=thread && %t
// RUN: %{build} -fsanitize=memory && %t
// RUN: %{build} -fsanitize=address,undefined -Rpass=atomcc 2>&1 | FileCheck %s
// RUN: %t && not %t overflow 2>&1 | FileCheck %s --check-prefix=FOUND
// CHECK: is combined: gathered in a private array
// FOUND: heap-buffer-overflow

#include "Inputs/watch.h"
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

enum { CELLS = 1 << 16, UPDATES = 200000 };
static long *cells;
static uint32_t indices[UPDATES];

__attribute__((no_sanitize("undefined"))) static void *count(void *mask) {
  long *to = cells;
  for (long i = 0; i < UPDATES; i++) {
#pragma clang atomic combine(on)
    ADD(&to[indices[i] & (long)mask], 1);
  }
  return 0;
}

int main(int argc, char **argv) {
  cells = calloc(CELLS, sizeof *cells);
  for (long i = 0; i < UPDATES; i++)
    indices[i] = mixed(i) % CELLS;
  if (argc > 1)
    indices[UPDATES - 1000] = CELLS;
  pthread_t threads[4];
  for (long i = 0; i < 4; i++)
    pthread_create(&threads[i], 0, count, (void *)(i % 2 ? 255L : -1L));
  long sum = 0;
  for (long i = 0; i < 4; i++)
    pthread_join(threads[i], 0);
  for (long i = 0; i < CELLS; i++)
    sum += cells[i];
  assert(sum == 4 * UPDATES);
  free(cells);
}
