// Two threads keep the largest of many numbers in one shared cell.

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { NUMBERS = 20000000 };
static uint32_t largest;

static void *scan(void *seed) {
#ifdef __ATOMCC__
#pragma clang atomic skip_unchanged(on)
#endif
  for (uint32_t i = 0; i < NUMBERS; i++) {
    uint32_t number = (i + (uintptr_t)seed) * 2654435761u;
    __atomic_fetch_max(&largest, number, __ATOMIC_RELAXED);
  }
  return NULL;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(void) {
  double start = milliseconds();
  pthread_t other;
  if (pthread_create(&other, NULL, scan, (void *)NUMBERS))
    return 1;
  scan(NULL);
  pthread_join(other, NULL);
  printf("largest %u in %.1f ms\n", largest, milliseconds() - start);
}
