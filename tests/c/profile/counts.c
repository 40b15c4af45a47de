// Each site's count, failures, cells and unchanged share are exact, with no -g, on each architecture.
// DEFINE: %{cc} = %atomcc -fatomic-profile -Werror -pthread %s -o %t
// DEFINE: %{cross} = %{cc} -fuse-ld=lld -static
// DEFINE: %{run} = env ATOMCC_PROFILE=%t.profile
// DEFINE: %{check} = diff - %t.expected && %sites %t.profile | FileCheck %s && rm %t.profile
// RUN: %clang -pthread %s -o %t && %t > %t.expected
// RUN: %{cc} -O0 && %{run} %t | %{check}
// RUN: %{cc} -O2 && %{run} %t | %{check}
// RUN: %{cc} -Os -g -static && %{run} %t | %{check}
// RUN: %{cross} -O2 --target=aarch64-linux-gnu && %{run} qemu-aarch64 %t | %{check}
// RUN: %{cross} -O0 --target=aarch64-linux-gnu -march=armv8.1-a && %{run} qemu-aarch64 %t | %{check}
// RUN: %{cross} -O2 --target=riscv64-linux-gnu && %{run} qemu-riscv64 %t | %{check}
// RUN: %{cross} -O0 --target=riscv64-linux-gnu && %{run} qemu-riscv64 %t | %{check}

#include <pthread.h>
#include <stdio.h>

#define RELAXED __ATOMIC_RELAXED
_Alignas(64) long total, bins[16], highest, product = 1, adjacent[2], apart[2][8];
_Alignas(64) double sum;
_Alignas(64) int lock;
pthread_barrier_t both;

// CHECK: profile: sites=8

static void *work(void *argument) {
  long self = (long)argument;
  for (int i = 0; i < 100000; i++) {
    // CHECK-NEXT: counts.c:[[@LINE+1]] add atomics=200000 failures=0 cells=1 unchanged=0% sharing=true
    __atomic_fetch_add(&total, 1, RELAXED);
    // CHECK-NEXT: counts.c:[[@LINE+1]] sub atomics=200000 failures=0 cells=2 unchanged=0% sharing=false
    __atomic_fetch_sub(&adjacent[self], 1, RELAXED);
    // CHECK-NEXT: counts.c:[[@LINE+1]] xor atomics=200000 failures=0 cells=2 unchanged=0% sharing=none
    __atomic_fetch_xor(&apart[self][0], 1, RELAXED);
  }
  pthread_barrier_wait(&both);
  return 0;
}

static void alone(void) {
  for (int i = 0; i < 1600; i++)
    // CHECK-NEXT: counts.c:[[@LINE+1]] or atomics=1600 failures=0 cells=16 unchanged=99% sharing=none
    __atomic_fetch_or(&bins[i % 16], 1, RELAXED);
  for (long i = 0; i < 1000; i++)
    // CHECK-NEXT: counts.c:[[@LINE+1]] max atomics=1000 failures=0 cells=1 unchanged=75%
    __atomic_fetch_max(&highest, i / 4 + 1, RELAXED);
  for (int i = 0; i < 1000; i++)
    // CHECK-NEXT: counts.c:[[@LINE+1]] fadd atomics=1000 failures=0 cells=1 unchanged=50%
    __atomic_fetch_add(&sum, (double)(i % 2), RELAXED);
  for (int i = 0; i < 30; i++) {
    long stale = 0;
    // CHECK-NEXT: counts.c:[[@LINE+1]] cmpxchg attempts=60 failures=30
    while (!__atomic_compare_exchange_n(&product, &stale, stale * 3, 0, RELAXED, RELAXED)) {}
  }
  for (int i = 0; i < 10; i++)
    // CHECK-NEXT: counts.c:[[@LINE+1]] cmpxchg atomics=10 failures=9
    __sync_bool_compare_and_swap(&lock, 0, 1);
}

int main(void) {
  pthread_t other;
  pthread_barrier_init(&both, 0, 2);
  pthread_create(&other, 0, work, (void *)1);
  work(0);
  pthread_join(other, 0);
  alone();
  printf("%ld %ld %ld %ld %ld %g %ld\n", total, adjacent[1], apart[1][0], bins[3], highest, sum, product);
}
