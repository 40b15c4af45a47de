// An early exit makes no store, and has the ordering of the source's load. Where the processor has
// no instruction, the loop is still the one that was written.

// DEFINE: %{cc} = %atomcc -ffreestanding -O2 -S -o - %s
// RUN: %{cc} %x86 | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %{cc} %x86 -fatomic-lower=none | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %{cc} --target=aarch64-linux-gnu -march=armv8.1-a | FileCheck %s --check-prefixes=CHECK,LSE
// RUN: %{cc} %gfx90a | FileCheck %s --check-prefixes=CHECK,AMD
// RUN: %{cc} %nvptx -march=sm_80 | %ptxas -arch=sm_80 - -o %t.cubin
// RUN: %{cc} %x86 -Rpass=atomcc 2>&1 | FileCheck %s --check-prefix=REMARK

// A link without the plugin would lose the exit, so the compile does not leave it to the link.
// RUN: %{cc} %x86 -flto | FileCheck %s --check-prefix=LTO
// LTO-NOT: atomicrmw min

// CHECK-LABEL: plain_load:
// X86:         movl (%rdi), %e
// X86:         [[LOOP:.LBB0_[0-9]]]:
// X86-NOT:     {{cmov|\(%rdi}}
// X86:         j{{le|ge}}
// X86-NOT:     {{cmov|\(%rdi}}
// X86:         lock cmpxchgl %esi, (%rdi)
// X86-NEXT:    jne [[LOOP]]
// LSE:         ldr
// LSE-NEXT:    cmp
// LSE-NEXT:    b.le
// LSE:         ldsminal
// LSE-NOT:     cas
// AMD:         Loop Header
// AMD:         v_cmp_{{lt|le|gt|ge}}_i32
// AMD:         cmpswap
_Bool plain_load(int *p, int v) {
#pragma clang atomic skip_unchanged(on)
  int old;
  _Bool won = 0;
  do
    old = *p;
  while (v < old && !(won = __sync_bool_compare_and_swap(p, old, v)));
  return won;
}

// CHECK-LABEL: acquiring_load:
// LSE:         ldar
// LSE-NOT:     {{ldr|ldar}}
// LSE:         ldumaxal
void acquiring_load(unsigned *p, unsigned v) {
#pragma clang atomic no_fine_grained_memory(on)
  unsigned old = __atomic_load_n(p, __ATOMIC_ACQUIRE);
  while (old < v && !__atomic_compare_exchange_n(p, &old, v, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {}
}

// The source divides only when it writes, so its own test stays.
// CHECK-LABEL: divides_after_the_test:
// LSE:         b.{{ge|le}}
// LSE:         sdiv
// LSE:         ldsmax
int divides_after_the_test(int *p, int v, int by) {
#pragma clang atomic lowering(auto)
  int old = *p, share = 0;
  while (old < v) {
    share = v / by;
    if (__atomic_compare_exchange_n(p, &old, v, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return share;
    share = 0;
  }
  return 0;
}

// REMARK: early-exit.c:[[#@LINE + 5]]:{{.*}} atomic max i64 is combined: gathered in a register
void gathered(long *p, const long *v, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++) {
    long old = __atomic_load_n(p, __ATOMIC_RELAXED);
    while (old < v[i] && !__atomic_compare_exchange_n(p, &old, v[i], 1, 0, 0)) {}
  }
}
