// Storage is bounded, is given back, is not on the stack, and is never needed.

// RUN: %S/Inputs/run-everywhere %s %t -pthread

#include "Inputs/watch.h"
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MIB = 1 << 20, WIDE = 30 * MIB / 8, LEVELS = 1100 };

// Each level of nesting has cells of its own.
static uint64_t narrow[LEVELS][16], *wide;
static long depth, deepest, gathering;

static uint64_t drain(uint64_t *cells, long count) {
  uint64_t sum = 0;
  for (long i = 0; i < count; i++)
    sum += cells[i], cells[i] = 0;
  return sum;
}

// A third of these updates repeat, which soon earns an array.
__attribute__((weak)) void count_wide(long updates) {
  COUNT(&wide[i % 3 ? mixed(i) % WIDE : 0], updates)
}

__attribute__((weak)) void count(uint64_t *cells, long spread,
                                            long stride, long updates) {
  COUNT(&cells[mixed(i) % spread * stride], updates)
}

// The addresses that are free, in MiB. If `keep`, it leaves them mapped.
static long free_space(int keep) {
  static void *taken[1024];
  long count = 0;
  while (count < 1024 &&
         (taken[count] = mmap(0, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
                              -1, 0)) != MAP_FAILED)
    count++;
  assert(count < 1024);
  for (long i = 0; i < count && !keep; i++)
    munmap(taken[i], MIB);
  while (keep && mmap(0, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                      0) != MAP_FAILED)
    ;
  return count;
}

// Runs a loop inside the last trip of another, and counts those that gather.
static long narrow_updates;
static void nest_narrow(long made) {
  if (depth) {
    uint64_t applied = 0;
    for (int i = 0; i < 16; i++)
      applied += narrow[depth - 1][i];
    gathering += made - applied > 1000;
  }
  if (depth < deepest) {
    uint64_t *cells = narrow[depth++];
    count(cells, 16, 1, narrow_updates);
    assert(drain(cells, 16) == narrow_updates);
  }
}

static long nested(long levels, long updates) {
  watcher = nest_narrow;
  depth = gathering = 0, deepest = levels, narrow_updates = updates;
  nest_narrow(0);
  return gathering;
}

static long least_free;
static void nest_wide(long made) {
  if (depth++ < deepest)
    count_wide(2500000);
  else
    least_free = free_space(0);
}

static void *on_small_stack(void *unused) { return (void *)nested(200, 2000); }

static void handle(int signal) {
  watcher = 0;
  count(narrow[1], 16, 1, 5000);
}

static void interrupt(long made) { raise(SIGUSR1); }

int main(void) {
  wide = calloc(WIDE, sizeof *wide);
  // Under qemu the count varies by one.
  long at_first = free_space(0);

  // 32 slots are in the pool. A long loop maps one more, and a short one does
  // without.
  assert(nested(40, 2000) == 32);
  assert(nested(40, 70000) == 40);
  assert(nested(1, 2000) == 1);
  assert(free_space(0) >= at_first - 1);

  // One thread maps at most 128 MiB.
  watcher = nest_wide, depth = 0, deepest = 4;
  nest_wide(0);
  assert(drain(wide, WIDE) == 4 * 2500000);
  assert(at_first - least_free > 64 && at_first - least_free <= 128);
  assert(free_space(0) >= at_first - 1);

  signal(SIGUSR1, handle);
  watcher = interrupt;
  count(narrow[0], 16, 1, 5000);
  assert(drain(narrow[0], 16) == 5000 && drain(narrow[1], 16) == 5000);

  pthread_attr_t small;
  pthread_t thread;
  void *gathered;
  pthread_attr_init(&small);
  // AArch64 allows no less than 128 KiB.
  if (pthread_attr_setstacksize(&small, 64 << 10))
    assert(!pthread_attr_setstacksize(&small, 128 << 10));
  assert(!pthread_create(&thread, &small, on_small_stack, 0));
  assert(!pthread_join(thread, &gathered) && (long)gathered == 32);

  // Every mapping now fails.
  free_space(1);
  errno = EDOM;
  assert(nested(34, 70000) == 32);
  watcher = 0;
  count(wide, 1 << 16, 1, 300000);
  assert(drain(wide, 1 << 16) == 300000 && errno == EDOM);
}
