// The code for a warp runs on an emulated one, whose lanes diverge, exit and drift apart. Its cells
// must end as they do under Clang's plain atomics, with one atomic for each address of a warp.

// RUN: %atomcc %nvptx -march=sm_80 -O2 -S -emit-llvm -fatomic-lower=annotated -DDEVICE %s -o - \
// RUN:   | sed -e 's/^target triple.*/declare void @count_atomic()/; /^target /d' \
// RUN:         -e 's/"target-[a-z]*"="[^"]*"//g; s/syncscope("device")//' \
// RUN:         -e 's/@llvm\.nvvm\./@/; s/^.* = atomicrmw/call void @count_atomic() &/' > %t.host.ll
// RUN: %clang -w %t.host.ll %s -o %t && %t

// It fails if the lanes do not wait for their atomic.
// RUN: grep -v 'call void @bar.warp.sync' %t.host.ll > %t.hasty.ll
// RUN: %clang -w %t.hasty.ll %s -o %t.hasty && not --crash %t.hasty 2>&1 | FileCheck %s
// CHECK: has_waited

enum { CELLS = 32, TRIPS = 4 };

typedef struct {
  double sums[CELLS], total;
  float halves[CELLS];
  int differences[CELLS];
  long maxima[CELLS];
  unsigned bits[CELLS];
} Cells;

#ifdef DEVICE
#define KERNEL(name) int name(Cells *to, const int *keys, long value)
#define LANE __nvvm_read_ptx_sreg_tid_x()
#else
#include "Inputs/warp.h"
#include <string.h>
#define KERNEL(name)                                                           \
  int name(Cells *, const int *, long);                                        \
  int plain_##name(Cells *to, const int *keys, long value)
#define LANE lane
#endif

#define UPDATE(operation, cell, value)                                         \
  __scoped_atomic_fetch_##operation(&(cell), value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

// Each returns whether its lane found its update made.

KERNEL(looping) {
#pragma clang atomic combine(on)
#pragma nounroll
  for (int i = 0; i < TRIPS; i++) {
    UPDATE(add, to->sums[keys[i]], value);
    UPDATE(sub, to->differences[keys[i]], value);
    UPDATE(max, to->maxima[keys[i]], value);
  }
  return 1;
}

KERNEL(exiting) {
#pragma clang atomic combine(reduction)
  if (keys[1] % 2)
    return 1;
  UPDATE(add, to->total, value);
  return 1;
}

KERNEL(diverging) {
#pragma clang atomic combine(reduction)
  if (keys[1] % 2)
    UPDATE(add, to->halves[keys[0]], value % 64 / 2.0f);
  else
    UPDATE(max, to->maxima[keys[0]], value);
  return 1;
}

KERNEL(reading_back) {
  {
#pragma clang atomic combine(reduction)
    UPDATE(or, to->bits[keys[0]], 1u << LANE);
  }
  return __atomic_load_n(&to->bits[keys[0]], __ATOMIC_RELAXED) >> LANE & 1;
}

#ifndef DEVICE

typedef int Kernel(Cells *, const int *, long);

static int keys[LANES][TRIPS];
static Cells actual, expected;
static Kernel *running;

static long value_of(long lane) { return (lane * 11 % LANES + 1) * 0x100000001; }

static void run_lane(void) {
  int has_waited = running(&actual, keys[lane], value_of(lane));
  assert(has_waited);
}

// How many different keys the lanes have on one trip.
static unsigned count_keys(unsigned mask, int trip) {
  unsigned used = 0;
  for (int i = 0; i < LANES; i++)
    used |= (mask >> i & 1) << keys[i][trip];
  return __builtin_popcount(used);
}

static void check(Kernel *kernel, Kernel *plain, unsigned launched, unsigned fewest) {
  running = kernel;
  for (int splits = 0; splits < 2; splits++) {
    actual = expected = (Cells){0};
    for (lane = 0; lane < LANES; lane++)
      if (launched >> lane & 1)
        plain(&expected, keys[lane], value_of(lane));
    unsigned made = run_warp(run_lane, launched, splits);
    assert(!memcmp(&actual, &expected, sizeof actual));
    assert(splits ? made >= fewest : made == fewest);
  }
}

int main(void) {
  const unsigned masks[] = {~0u, 0x80000000, 0x9a4e0376, 0x7f};
  for (int round = 0; round < 24; round++) {
    unsigned launched = masks[round % 4], odd = 0, addresses = 0;
    for (int i = 0; i < LANES; i++) {
      for (int trip = 0; trip < TRIPS; trip++)
        keys[i][trip] = rand() % (1 << (round / 4 + trip) % 6);
      odd |= (unsigned)keys[i][1] % 2 << i;
    }
    for (int trip = 0; trip < TRIPS; trip++)
      addresses += count_keys(launched, trip);
    check(looping, plain_looping, launched, 3 * addresses);
    check(exiting, plain_exiting, launched, (launched & ~odd) != 0);
    check(diverging, plain_diverging, launched,
          count_keys(launched & odd, 0) + count_keys(launched & ~odd, 0));
    check(reading_back, plain_reading_back, launched, count_keys(launched, 0));
  }
}

#endif
