// Updates that an option gathers, skips or raises are still counted, each at its line.
// DEFINE: %{cc} = %atomcc -O2 -fatomic-profile -Werror %s -o %t
// DEFINE: %{run} = env ATOMCC_PROFILE=%t.profile
// DEFINE: %{check} = %sites %t.profile | FileCheck %s && rm %t.profile
// RUN: %{cc} && %{run} %t && %{check}
// RUN: %{cc} -flto -fuse-ld=lld && %{run} %t && %{check}
// RUN: %{cc} -fuse-ld=lld -static --target=aarch64-linux-gnu && %{run} qemu-aarch64 %t && %{check}

// The loop that `combine` lets LLVM vectorise is vectorised still.
// RUN: %{cc} -Rpass=loop-vectorize 2>&1 | FileCheck %s --check-prefix=VECTOR

#include <assert.h>

enum { N = 100003, CELLS = 1 << 17 };
int values[N], total, highest, bins[64], wide[CELLS];
double sum;

__attribute__((noinline)) void add_up(int length) {
#pragma clang atomic combine(on)
  // VECTOR: gathered.c:[[@LINE+1]]:3: remark: vectorized loop
  for (int i = 0; i < length; i++)
    // CHECK-DAG: gathered.c:[[@LINE+2]] add applied=2 {{.*}}cells=1
    // CHECK-DAG: gathered.c:[[@LINE+1]] add gathered=100008
    __atomic_fetch_add(&total, values[i], __ATOMIC_RELAXED);
}

__attribute__((noinline)) void tally(int length) {
#pragma clang atomic combine(on)
  for (int i = 0; i < length; i++)
    if (values[i] % 2)
      // CHECK-DAG: gathered.c:[[@LINE+1]] add gathered=50001
      __atomic_fetch_add(&bins[values[i] % 64], 1, __ATOMIC_RELAXED);
}

__attribute__((noinline)) void spread(int length) {
#pragma clang atomic combine(reduction)
  for (unsigned i = 0; i < length; i++)
    // CHECK-DAG: gathered.c:[[@LINE+1]] add gathered=262144
    __atomic_fetch_add(&wide[i * 40503 % CELLS], 1, __ATOMIC_RELAXED);
}

int main(void) {
  for (int i = 0; i < N; i++)
    values[i] = i % 100;
  add_up(N), add_up(5), tally(N), spread(2 * CELLS);
  for (int i = 0; i < 1000; i++) {
#pragma clang atomic skip_unchanged(on)
    // CHECK-DAG: gathered.c:[[@LINE+1]] max atomics=1000 failures=0 cells=1 unchanged=90%
    __atomic_fetch_max(&highest, values[i], __ATOMIC_RELAXED);
  }
  for (int i = 0; i < 1000; i++) {
#pragma clang atomic backoff(on)
    // CHECK-DAG: gathered.c:[[@LINE+1]] fadd atomics=1000 failures=0
    __atomic_fetch_add(&sum, 1.0, __ATOMIC_RELAXED);
  }
  assert(total == 4950013 && bins[1] == 2001 && wide[7] == 2 && highest == 99 && sum == 1000);
}
