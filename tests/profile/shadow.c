// Arithmetic that runs while an atomic waits is not counted as time to win.

// DEFINE: %{run} = %atomcc -O2 -pthread -fatomic-profile -I%S/Inputs %s -o %t
// DEFINE: %{advice} = atomtool profile /dev/stdin --format json | %fields share suggestion gain reason \
// DEFINE:   | FileCheck %s --check-prefix

// Each update takes 20 ns, and the rest of its iteration 60 ns. A load waits for the atomic.
// RUN: %{run} -DSEED='seeds[i]' -DSTEPS=64 && env ATOMCC_PROFILE=%t.profile %t
// RUN: %retime %t.profile 20 6 | %{advice} LOADS
// LOADS: 0.25 combine(on) 1.3{{[0-9]}} -

// RUN: %{run} -DSEED=i -DSTEPS=64 && env ATOMCC_PROFILE=%t.profile %t
// RUN: %retime %t.profile 20 6 | %{advice} HIDDEN
// HIDDEN: 0.25 combine({{on|reduction}}) 1.15 -

// A longer wait outlasts the work that the processor can hold, which takes 32 ns.
// RUN: %retime %t.profile 200 20 | %{advice} OUTLASTS
// OUTLASTS: 0.50 combine(on) 1.8{{[0-9]}} -

// The clock may then find the thread nowhere but at the atomic.
// RUN: %retime %t.profile 20 0 | %{advice} COVERED
// COVERED: 1.00 combine(on) 2.{{[0-9]+}} -

// Little arithmetic hides little, however long the thread is busy elsewhere.
// RUN: %{run} -DSEED=i -DSTEPS=1 && env ATOMCC_PROFILE=%t.profile %t
// RUN: %retime %t.profile 20 6 | %{advice} SHORT
// SHORT: 0.25 combine(on) 1.{{[23][0-9]}} -

// It is quicker than it looks if the clock seldom finds the thread there.
// RUN: %retime %t.profile 20 0.1 | %{advice} QUICK
// QUICK: 0.95 combine(on) 1{{[0-9]}}.{{[0-9]+}} -

// A way round the loop that avoids the atomic may never be taken.
// RUN: %{run} -DSEED=i -DSTEPS=1 -DWANTED='bits & 1023' && env ATOMCC_PROFILE=%t.profile %t
// RUN: %retime %t.profile 20 6 | %{advice} SHORT

// The attempts of a CAS loop are not what follows it.
// RUN: %{run} -DSEED=i -DSTEPS=64 -DRETRIES && env ATOMCC_PROFILE=%t.profile %t
// RUN: sed -E 's/"count":[0-9]{6,},"failures":[0-9]+/"count":100000,"failures":0/' %t.profile > %t.calm
// RUN: %retime %t.calm 20 6 | %{advice} HIDDEN

// Arithmetic on the result waits too, so it hides nothing from `skip_unchanged`.
// RUN: %{run} -DSEED='__atomic_fetch_or(&total, 1, 0)' -DSTEPS=64 -DWANTED='bits == 5' && env ATOMCC_PROFILE=%t.profile %t
// RUN: %retime %t.profile 20 6 | %{advice} NEEDED
// NEEDED: 0.25 skip_unchanged(on) 1.3{{[0-9]}} -

#include "pair.h"

#ifndef WANTED
#define WANTED 1
#endif

enum { N = 100000 };
uint64_t seeds[N], total;

static void work(long thread) {
  for (long i = 0; i < N; i++) {
    uint64_t bits = SEED;
    for (int step = 0; step < STEPS; step++)
      bits = mix(bits);
#ifdef RETRIES
    uint64_t old = 0;
    while (!__atomic_compare_exchange_n(&total, &old, old + bits, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      ;
#else
    if (WANTED)
      __atomic_fetch_add(&total, bits, __ATOMIC_RELAXED);
#endif
  }
}

int main(void) { run_pair(); }
