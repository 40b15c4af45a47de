// Two threads throw two dice many times, and count how often each sum comes up.

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#ifndef THROWS
#define THROWS 20000000
#endif

static _Atomic long sums[13];
static _Atomic uint64_t next_seed;

static void *play(void *unused) {
  uint64_t state = next_seed++;
  for (long i = 0; i < THROWS; i++) {
    state = state * 6364136223846793005u + 1;
    sums[2 + (state >> 48) % 6 + (state >> 32 & 0xffff) % 6]++;
  }
  return unused;
}

int main(void) {
  pthread_t other;
  if (pthread_create(&other, NULL, play, NULL))
    return 1;
  play(NULL);
  pthread_join(other, NULL);
  printf("%ld sevens\n", sums[7]);
}
