// An exception that leaves a loop applies its updates and frees its slot: more
// loops than the pool has slots all get one.

// RUN: %atomcxx -O2 -fverify-intermediate-code %s -o %t && %t

// RUN: %atomcxx --target=x86_64-pc-windows-msvc -DWINDOWS -O2 -c %s -o %t.o \
// RUN:   -Rpass=atomcc 2>&1 | FileCheck %s
// CHECK: is not combined: {{.*}} Windows' exception handlers

long cells[64];

#ifdef WINDOWS
void attempt();

void in_handler(const int *indices, long count) {
  try {
    attempt();
  } catch (...) {
#pragma clang atomic combine(on)
    for (long i = 0; i < count; i++)
      __atomic_fetch_add(&cells[indices[i]], 1, __ATOMIC_RELAXED);
  }
}
#else
#include <cassert>
#include <numeric>

#include "Inputs/watch.h"

static long applied_in_loop;

static long applied() { return std::accumulate(cells, cells + 64, 0L); }

[[gnu::weak]] void check(long step) {
  if (step == 3000) {
    applied_in_loop = applied();
    throw step;
  }
}

[[gnu::weak]] void count(long updates) {
#pragma clang atomic combine(reduction)
  for (long i = 0; i < updates; i++) {
    check(i);
    ADD(&cells[mixed(i) % 64], 1);
  }
}

int main() {
  for (long round = 0; round < 100; round++) {
    try {
      count(5000);
    } catch (long) {
    }
    assert(applied_in_loop < 3000 * round + 1000);
    assert(applied() == 3000 * (round + 1));
  }
}
#endif
