// A CAS loop that often loses, and whose result is needed, is told to wait.

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s k.c
// RUN: %atomcc -O2 -pthread -fatomic-profile -I%S/Inputs k.c -o k && env ATOMCC_PROFILE=real ./k
// DEFINE: %{advice} = atomtool profile /dev/stdin --format json | tee report.json \
// DEFINE:   | %fields count retries suggestion promise

// How often it loses is up to the scheduler, so the test says.
// RUN: sed -E 's/"failures":[0-9]+/"failures":0/g' real > calm
// RUN: sed -E 's/"failures":[0-9]+/"failures":3000/g' real > racing
// RUN: %retime calm 100 0 | %{advice} | grep -x 'k.c:[0-9]* 20000 0 - -'

// A thread that waits does none of its other work either.
// RUN: %retime racing 100 2 | %{advice} | grep -x 'k.c:[0-9]* 20000 6000 - -'

// RUN: %retime racing 100 0.1 | %{advice} | grep -x 'k.c:[0-9]* 20000 6000 backoff(on) -'
// RUN: %follow < report.json && %atomcc -O2 -c -I%S/Inputs k.c -Rpass=atomcc 2>&1 | grep -i 'backoff\|wait'

#include "pair.h"

static float level;
static _Thread_local volatile float seen;

static void work(long thread) {
  for (long i = 0; i < 10000; i++)
    seen = __atomic_fetch_add(&level, 1, __ATOMIC_RELAXED);
}

int main(void) { run_pair(); }
