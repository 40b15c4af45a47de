// Another thread sees every update that was made before a release, and sees some of those of a loop
// that never ends.

// RUN: %atomcc -O2 -pthread %s -o %t -Rpass=atomcc 2>&1 | FileCheck %s \
// RUN:   --implicit-check-not='not combined'
// RUN: %t
// RUN: %atomcc -O2 -pthread -fsanitize=thread %s -o %t && %t
// RUN: %atomcc -O2 -pthread -static -fuse-ld=lld --target=aarch64-linux-gnu %s -o %t
// RUN: qemu-aarch64 %t

// CHECK-DAG: in a register, {{.*}} before {{a fence|an atomic that is not relaxed}}
// CHECK-DAG: in a private array {{.*}} before {{a fence|an atomic that is not relaxed}}

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#define RELAXED __ATOMIC_RELAXED

enum { PRODUCERS = 2, BINS = 16, UPDATES = 1 << 20, BATCH = 3001 };
long total, bins[BINS], published[PRODUCERS], ticks;

static void *produce(void *which) {
  long *progress = &published[(long)which % PRODUCERS];
  for (long made = 1; made <= UPDATES; made++) {
#pragma clang atomic combine(on)
    __atomic_fetch_add(&total, 1, RELAXED);
    __atomic_fetch_add(&bins[made % BINS], 1, RELAXED);
    if (__builtin_expect(made % BATCH == 0, 0))
      __atomic_store_n(progress, made, __ATOMIC_RELEASE);
    if (__builtin_expect(made % BATCH == BATCH / 2, 0)) {
      __atomic_thread_fence(__ATOMIC_RELEASE);
      __atomic_store_n(progress, made, RELAXED);
    }
  }
  __atomic_store_n(progress, UPDATES, __ATOMIC_RELEASE);
  return 0;
}

struct node { struct node *next; } ring = {&ring};

static void *circle(void *start) {
#pragma clang atomic combine(on)
  for (struct node *node = start; node; node = node->next)
    __atomic_fetch_add(&ticks, 1, RELAXED);
  return 0;
}

int main(void) {
  alarm(120);
  pthread_t threads[PRODUCERS], circler;
  for (long i = 0; i < PRODUCERS; i++)
    pthread_create(&threads[i], 0, produce, (void *)i);
  long promised, binned;
  do {
    promised = binned = 0;
    for (int i = 0; i < PRODUCERS; i++)
      promised += __atomic_load_n(&published[i], __ATOMIC_ACQUIRE);
    for (int i = 0; i < BINS; i++)
      binned += __atomic_load_n(&bins[i], RELAXED);
    assert(__atomic_load_n(&total, RELAXED) >= promised && binned >= promised);
  } while (promised < PRODUCERS * UPDATES);
  assert(binned == promised);
  for (int i = 0; i < PRODUCERS; i++)
    pthread_join(threads[i], 0);

  pthread_create(&circler, 0, circle, &ring);
  while (!__atomic_load_n(&ticks, RELAXED))
    sched_yield();
  _exit(0);
}
