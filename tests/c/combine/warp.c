// The code for a warp runs here, with a thread for each lane and C for each NVPTX intrinsic.

// RUN: %atomcc %nvptx -march=sm_80 -O2 -S -emit-llvm -fatomic-lower=annotated -DDEVICE %s -o - \
// RUN:   | sed -e 's/^target triple.*/declare void @count_atomic()/; /^target /d' \
// RUN:         -e 's/"target-[a-z]*"="[^"]*"//g; s/syncscope("device")//' \
// RUN:         -e 's/@llvm\.nvvm\./@/; s/^.* = atomicrmw/call void @count_atomic() &/' > %t.host.ll
// RUN: %clang -w -pthread %t.host.ll %s -o %t && %t

#ifdef DEVICE

#define SCATTER(name, T, operation)                                            \
  void name(T *cells, const int *indices, T value, int n) {                    \
    _Pragma("clang atomic combine(on)") for (int i = 0; i < n; i++)            \
        __scoped_atomic_fetch_##operation(cells + indices[i], value,           \
                                          __ATOMIC_RELAXED,                    \
                                          __MEMORY_SCOPE_DEVICE);              \
  }
SCATTER(add_doubles, double, add)
SCATTER(subtract_ints, int, sub)
SCATTER(raise_longs, long, max)

#else

#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32, TRIPS = 6 };
static _Thread_local unsigned lane;
static unsigned active, atomics;
static pthread_barrier_t barrier;

#define INTRINSIC(type, name, symbol, ...)                                     \
  type name(__VA_ARGS__) __asm__(symbol);                                      \
  type name(__VA_ARGS__)

INTRINSIC(unsigned, activemask, "activemask", void) { return active; }
INTRINSIC(unsigned, laneid, "read.ptx.sreg.laneid", void) { return lane; }
INTRINSIC(unsigned, below, "read.ptx.sreg.lanemask.lt", void) { return (1u << lane) - 1; }
INTRINSIC(unsigned, above, "read.ptx.sreg.lanemask.gt", void) { return ~1u << lane; }

INTRINSIC(void, sync_warp, "bar.warp.sync", unsigned mask) {
  assert(mask == active);
  pthread_barrier_wait(&barrier);
}

static void share(unsigned mask, long own, long all[LANES]) {
  static long board[LANES];
  board[lane] = own;
  sync_warp(mask);
  memcpy(all, board, sizeof board);
  sync_warp(mask);
}

INTRINSIC(unsigned, match, "match.any.sync.i64", unsigned mask, long own) {
  long all[LANES];
  share(mask, own, all);
  unsigned same = 0;
  for (int i = 0; i < LANES; i++)
    same |= (unsigned)(all[i] == own) << i;
  return same & mask;
}

INTRINSIC(bool, any, "vote.any.sync", unsigned mask, unsigned own) {
  return match(mask, own & 1) != mask || (own & 1);
}

INTRINSIC(int, shuffle, "shfl.sync.idx.i32", unsigned mask, int own, unsigned from, int last) {
  assert(last == LANES - 1 && from < LANES && mask >> from & 1);
  long all[LANES];
  share(mask, own, all);
  return all[from];
}

void count_atomic(void) { __atomic_fetch_add(&atomics, 1, __ATOMIC_RELAXED); }

void add_doubles(double *, const int *, double, int);
void subtract_ints(int *, const int *, int, int);
void raise_longs(long *, const int *, long, int);

static int indices[LANES][TRIPS];
static struct { double sums[LANES]; int differences[LANES]; long maxima[LANES]; } actual, expected;

static long value_of(long lane) { return (lane * 11 % LANES + 1) * 0x100000001; }

static void *run_lane(void *number) {
  lane = (long)number;
  add_doubles(actual.sums, indices[lane], value_of(lane), TRIPS);
  subtract_ints(actual.differences, indices[lane], value_of(lane), TRIPS);
  raise_longs(actual.maxima, indices[lane], value_of(lane), TRIPS);
  return 0;
}

int main(void) {
  const unsigned masks[] = {~0u, 0x80000000, 0x9a4e0376};
  for (int round = 0; round < 3; round++) {
    active = masks[round];
    unsigned addresses = atomics = 0;
    for (int trip = 0; trip < TRIPS; trip++) {
      unsigned used = 0;
      for (int i = 0; i < LANES; i++) {
        int cell = indices[i][trip] = rand() % (1 << trip);
        if (!(active >> i & 1))
          continue;
        used |= 1u << cell;
        expected.sums[cell] += value_of(i);
        expected.differences[cell] -= value_of(i);
        if (expected.maxima[cell] < value_of(i))
          expected.maxima[cell] = value_of(i);
      }
      addresses += __builtin_popcount(used);
    }
    pthread_barrier_init(&barrier, 0, __builtin_popcount(active));
    pthread_t threads[LANES];
    int started = 0;
    for (long i = 0; i < LANES; i++)
      if (active >> i & 1)
        pthread_create(&threads[started++], 0, run_lane, (void *)i);
    while (started)
      pthread_join(threads[--started], 0);
    pthread_barrier_destroy(&barrier);
    assert(!memcmp(&actual, &expected, sizeof actual));
    assert(atomics == 3 * addresses);
  }
}

#endif
