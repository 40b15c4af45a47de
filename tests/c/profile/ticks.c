// The clock's samples go to the atomics that take the time, and not to those beside other work.
// RUN: %atomcc -O2 -fatomic-profile %s -o %t
// RUN: env ATOMCC_PROFILE=%t.profile %t && %sites %t.profile > %t.sites && FileCheck %s < %t.sites
// RUN: grep 'gathered=.* ticks=[1-9]' %t.sites

#include <time.h>

// Twenty ticks of the slowest kernel's clock.
#define FOR_A_WHILE for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)

_Alignas(64) int busy, cells[1 << 16];
_Alignas(64) int seldom;
volatile unsigned other = 1, length = 1 << 19;

// Much of its time goes to the routine that applies the private array.
__attribute__((noinline)) void spread(void) {
#pragma clang atomic combine(reduction)
  for (unsigned i = 0, end = length; i < end; i++)
    __atomic_fetch_add(&cells[i * 40503 % (1 << 16)], 1, __ATOMIC_RELAXED);
}

int main(void) {
  FOR_A_WHILE {
    for (int i = 0; i < 100000; i++)
      // CHECK: ticks.c:[[@LINE+1]] add {{.*}} ticks={{[1-9]}}
      __atomic_fetch_add(&busy, 1, __ATOMIC_RELAXED);
  }
  FOR_A_WHILE {
    // CHECK: ticks.c:[[@LINE+1]] add {{.*}} ticks={{[0-2]$}}
    __atomic_fetch_add(&seldom, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < 1000000; i++)
      other *= 3;
  }
  FOR_A_WHILE spread();
}
