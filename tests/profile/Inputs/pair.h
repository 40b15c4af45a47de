// Runs a function on two threads, which are both alive from the first atomic to the last.

#include <pthread.h>
#include <stdint.h>

static pthread_barrier_t both;
static void work(long thread);

static void *start(void *thread) {
  work((long)thread);
  pthread_barrier_wait(&both);
  return 0;
}

static void run_pair(void) {
  pthread_t other;
  pthread_barrier_init(&both, 0, 2);
  pthread_create(&other, 0, start, (void *)1);
  start(0);
  pthread_join(other, 0);
}

static inline uint64_t mix(uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9;
  return bits ^ bits >> 29;
}
