// One thread takes queries and another replies. Their statistics share a cache
// line, and both keep a running maximum.

#include <pthread.h>
#include <stdint.h>

#ifndef MESSAGES
#define MESSAGES 20000000
#endif

static struct {
  _Alignas(64) _Atomic long queries;
  _Atomic long replies;
} stats;
static _Alignas(64) uint32_t longest;

static void *receive(void *unused) {
  for (uint32_t i = 0; i < MESSAGES; i++) {
    stats.queries++;
    if (i % 4 == 0)
      __atomic_fetch_max(&longest, i * 2654435761u, __ATOMIC_RELAXED);
  }
  return unused;
}

static void reply(void) {
  for (uint32_t i = 0; i < MESSAGES; i++) {
    stats.replies++;
    if (i % 4 == 0)
      __atomic_fetch_max(&longest, i * 2246822519u, __ATOMIC_RELAXED);
  }
}

int main(void) {
  pthread_t other;
  if (pthread_create(&other, NULL, receive, NULL))
    return 1;
  reply();
  pthread_join(other, NULL);
  return stats.queries != stats.replies;
}
