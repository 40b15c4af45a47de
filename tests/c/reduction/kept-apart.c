// A helper stays out of its caller where it needs other instructions, or a frame of its own. The
// profile and the check inline helpers too.

// RUN: %atomcc -O2 %s -o %t -Rpass-missed=atomcc -Rpass=atomcc 2>&1 | FileCheck %s
// RUN: %t
// RUN: %atomcc -O0 -fatomic-check %s -o %t && %t
// RUN: %atomcc -O2 -fatomic-check %s -o %t && %t
// RUN: %atomcc -O0 -fatomic-profile %s -o %t && env ATOMCC_PROFILE=%t.profile %t
// RUN: %atomcc -O2 -fatomic-profile %s -o %t && env ATOMCC_PROFILE=%t.profile %t
// RUN: %atomcc --target=aarch64-linux-gnu -O2 -c %s -o %t.o
// RUN: %atomcc --target=aarch64-linux-gnu -O2 -fatomic-check -c %s -o %t.o

#define ADD(cell, n) __atomic_fetch_add(cell, n, __ATOMIC_RELAXED)

long total;
void *first_return, *second_return;

#ifdef __x86_64__
#define OTHER_FEATURES __attribute__((target("sse4.2")))
#define CRC __builtin_ia32_crc32si
#else
#define OTHER_FEATURES __attribute__((target("crc")))
#define CRC __builtin_arm_crc32cw
#endif

OTHER_FEATURES static inline long hash(long *cell, unsigned i) {
  ADD(cell, CRC(0, i) & 1);
  return i;
}

__attribute__((noinline)) static long with_buffer(long *cell, int i) {
  volatile char buffer[200000];
  buffer[i] = 1;
  ADD(cell, buffer[i]);
  return i;
}

__attribute__((noinline)) static long with_return(long *cell, void **where) {
  *where = __builtin_return_address(0);
  ADD(cell, 1);
  return 0;
}

__attribute__((noinline)) static void plain(long *cell) {
  ADD(cell, 1);
}

__attribute__((noinline)) void hashes(int n) {
#pragma clang atomic combine(reduction) reach(calls)
  for (int i = 0; i < n; i++)
    // CHECK-DAG: kept-apart.c:[[#@LINE+1]]:{{.*}}is not inlined
    hash(&total, i);
}

// It may have more features than its helper.
OTHER_FEATURES __attribute__((noinline)) void counts(int n) {
#pragma clang atomic combine(reduction) reach(calls)
  for (int i = 0; i < n; i++)
    // CHECK-DAG: kept-apart.c:[[#@LINE+1]]:{{.*}}is combined
    plain(&total);
}

__attribute__((noinline, disable_tail_calls)) void descend(int depth, int n) {
  {
#pragma clang atomic combine(reduction) reach(calls)
    for (int i = 0; i < n; i++)
      // CHECK-DAG: kept-apart.c:[[#@LINE+1]]:{{.*}}is not inlined
      with_buffer(&total, i);
  }
  if (depth)
    descend(depth - 1, n);
}

__attribute__((noinline)) void returns(int n) {
#pragma clang atomic combine(reduction) reach(calls)
  for (int i = 0; i < n; i++) {
    // CHECK-DAG: kept-apart.c:[[#@LINE+1]]:{{.*}}is not inlined
    with_return(&total, &first_return);
    with_return(&total, &second_return);
  }
}

int main(void) {
  counts(10);
  descend(999, 10);
  returns(10);
  if (total != 10 + 1000 * 10 + 2 * 10 || first_return == second_return)
    return 1;
  hashes(10);
}
