// The attempts that fail are counted, in a CAS loop that the source does not show.
// DEFINE: %{cc} = %atomcc -fatomic-profile -Werror %s -o %t
// DEFINE: %{check} = env ATOMCC_PROFILE=%t.profile %t && %sites %t.profile | FileCheck %s
// RUN: %{cc} -O0 && %{check}
// RUN: %{cc} -O2 && %{check}
// RUN: %{cc} -O2 -flto -fuse-ld=lld && %{check}
// RUN: %{cc} -O2 -fatomic=lowering:cas && %{check}
// RUN: %{cc} -O2 -fatomic=backoff:on && %{check}

#include <signal.h>
#include <sys/mman.h>

_Alignas(4096) union { float real; int whole; char page[4096]; } cell;
_Atomic float *const operand = (_Atomic float *)&cell;
volatile int old;

// The page is read-only when an update starts, so this runs between its load and its exchange.
static void interfere(int signal) {
  mprotect(&cell, sizeof cell, PROT_READ | PROT_WRITE);
  cell.whole ^= 1;
}

int main(void) {
  signal(SIGSEGV, interfere);
  for (int i = 0; i < 100; i++) {
    if (i % 4 == 0)
      mprotect(&cell, sizeof cell, PROT_READ);
    // CHECK: failures.c:[[@LINE+1]] fadd atomics=100 failures=25
    __atomic_fetch_add(&cell.real, 1, __ATOMIC_RELAXED);
    if (i % 5 == 0)
      mprotect(&cell, sizeof cell, PROT_READ);
    // CHECK: failures.c:[[@LINE+1]] or atomics=100 failures=20
    old = __atomic_fetch_or(&cell.whole, 6, __ATOMIC_RELAXED);
    if (i % 10 == 0)
      mprotect(&cell, sizeof cell, PROT_READ);
    // CHECK: failures.c:[[@LINE+1]] {{.* (attempts=110|atomics=100)}} failures=10
    *operand *= 0.5f;
  }
}
