// Faults that other compilers had, from source to execution on three CPUs.
// DEFINE: %{cc} = %atomcc %s -static -pthread -fuse-ld=lld -lm -o %t
// DEFINE: %{all} = -fatomic=backoff:on,skip_unchanged:on
// RUN: %{cc} -O2 && %t
// RUN: %{cc} -O2 %{all} && %t
// RUN: %{cc} -O0 --target=aarch64-linux-gnu && qemu-aarch64 %t
// RUN: %{cc} -O2 --target=aarch64-linux-gnu -march=armv8.1-a %{all} && qemu-aarch64 %t
// RUN: %{cc} -O2 --target=riscv64-linux-gnu && qemu-riscv64 %t
// RUN: %{cc} -O2 --target=riscv64-linux-gnu %{all},lowering:cas && qemu-riscv64 %t

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 20001 };

static volatile float not_a_number = NAN;
static float poisoned, sum;
static int largest;
static _Alignas(4) struct {
  unsigned char buffer[5], after[3];
} bytes = {{1, 2, 3, 4, 0}, {5, 6, 7}};

static void *work(void *unused) {
#pragma clang atomic no_remote_memory(on)
  for (int i = 0; i < ROUNDS; i++) {
    __atomic_fetch_add(&poisoned, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
    __atomic_fetch_max(&largest, i, __ATOMIC_RELAXED);
    __atomic_fetch_add(&bytes.buffer[4], 3, __ATOMIC_RELAXED);
  }
  return unused;
}

static void min_and_max_give_the_number(float first, float operand) {
#pragma clang atomic no_remote_memory(on)
  static float low, high;
  low = high = first;
  __atomic_fetch_min(&low, operand, __ATOMIC_RELAXED);
  __atomic_fetch_max(&high, operand, __ATOMIC_RELAXED);
  assert(low == 2 && high == 2);
}

int main(void) {
  alarm(60);
  min_and_max_give_the_number(not_a_number, 2);
  min_and_max_give_the_number(2, not_a_number);

  poisoned = not_a_number;
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    assert(!pthread_create(&threads[i], NULL, work, NULL));
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  assert(isnan(poisoned) && sum == THREADS * ROUNDS && largest == ROUNDS - 1);
  unsigned char expected[] = {1, 2, 3, 4, 3 * THREADS * ROUNDS % 256, 5, 6, 7};
  assert(!memcmp(&bytes, expected, sizeof expected));
}
