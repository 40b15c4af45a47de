// Sharing, cells and reuse come from addresses and counts, however the threads are scheduled.

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.c
// RUN: %atomcc -O2 -pthread -fatomic-profile -I%S/Inputs k.c -o k && env ATOMCC_PROFILE=one ./k
// RUN: atomtool profile one --format json | %fields count sharing variable cells reuse unchanged \
// RUN:   | FileCheck %s

// Addresses that two processes have in common are no sharing.
// RUN: atomtool profile one one --format json | %fields count sharing variable cells \
// RUN:   | FileCheck %s --check-prefix=TWICE

// The cells to pad have their variables' names, which need no -g.
// RUN: %retime one 20 0 > slow
// RUN: atomtool profile slow --format json | %fields pad | FileCheck %s --check-prefix=PAD
// RUN: atomtool profile slow | FileCheck %s --check-prefix=TEXT

// The symbols of a program that has been built again may be another's.
// RUN: touch -d tomorrow k k.c && atomtool profile slow | FileCheck %s --check-prefix=STALE
// STALE: note: k.c is newer than the profile
// STALE: = one: `stats`, at byte 16

#include <stdlib.h>

#include "pair.h"

#define ADD(cell) __atomic_fetch_add(&(cell), 1, __ATOMIC_RELAXED)
enum { N = 100000, LARGE = 1 << 17 };

static struct {
  long first[2], queries, replies;
} stats __attribute__((aligned(64)));
static struct {
  _Alignas(64) long value;
} total, own[2], flags, late;
static long *heap;
static _Alignas(64) long scattered[LARGE], alternate[LARGE], halves[LARGE];

static void work(long thread) {
  for (long i = 0; i < 8 * N; i++)
    if (thread)
      // CHECK: k.c:[[#@LINE+3]] 800000 false stats 1 800000.00 0.00
      // PAD: k.c:[[#@LINE+2]] 16:k.c:[[#@LINE+2]]:16:stats and 24:k.c:[[#@LINE+6]]:24:stats
      // TEXT-DAG: = one: `stats+16`, at byte 16 of the line, which k.c:[[#@LINE+1]] updates
      ADD(stats.queries);
    else
      // CHECK: k.c:[[#@LINE+2]] 800000 false stats 1
      // TEXT-DAG: = other: `stats+24`, at byte 24 of the line, which k.c:[[#@LINE+1]] updates
      __atomic_fetch_sub(&stats.replies, 1, __ATOMIC_RELAXED);

  for (long i = 0; i < 8 * N; i++)
    // CHECK: k.c:[[#@LINE+2]] 1600000 false - 2 800000.00
    // TEXT-DAG: = other: a cell with no symbol, at byte 8 of the line, which k.c:[[#@LINE+1]] updates
    ADD(heap[thread]);

  for (long i = 0; i < N; i++) {
    uint64_t bits = mix(2 * i + thread);
    // CHECK: k.c:[[#@LINE+1]] 200000 true total 1 200000.00
    ADD(total.value);
    // CHECK: k.c:[[#@LINE+2]] 200000 none own 2 100000.00
    // TWICE: k.c:[[#@LINE+1]] 400000 none own 2
    ADD(own[thread].value);
    // CHECK: k.c:[[#@LINE+1]] 200000 true flags 1 200000.00 1.00
    __atomic_fetch_or(&flags.value, 1L << bits % 8, __ATOMIC_RELAXED);

    // Each of these reaches about 102,600 cells, and few samples meet another.
    // CHECK: k.c:[[#@LINE+1]] 200000 true scattered {{([6-9]|1[0-3])[0-9]{4} }}
    ADD(scattered[bits % LARGE]);
    // CHECK: k.c:[[#@LINE+1]] 200000 false alternate {{([6-9]|1[0-3])[0-9]{4} }}
    ADD(alternate[bits % (LARGE / 2) * 2 + thread]);
    // CHECK: k.c:[[#@LINE+1]] 200000 none halves {{([6-9]|1[0-3])[0-9]{4} }}
    ADD(halves[bits % (LARGE / 2) + thread * (LARGE / 2)]);
  }

  // One update from another thread is no sharing.
  for (long i = 0; i < (thread ? N : 1); i++)
    // CHECK: k.c:[[#@LINE+1]] 100001 none late 1
    ADD(late.value);
}

int main(void) {
  heap = aligned_alloc(64, 64);
  heap[0] = heap[1] = 0;
  run_pair();
}
