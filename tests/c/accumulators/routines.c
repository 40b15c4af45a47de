// There is one set of routines for each kind of update, however many updates,
// functions and files have it. Their atomics are lowered by the update's
// options, and are reported only as that update.

// DEFINE: %{compile} = %atomcc -O2 -g -fverify-intermediate-code %s
// RUN: %{compile} %x86 -c -o %t.o -Rpass=atomcc 2> %t.remarks
// RUN: llvm-nm %t.o | FileCheck %s --implicit-check-not=_gather --implicit-check-not=_pool
// CHECK:      W __atomcc_combine_gather.add.i32.
// CHECK-NEXT: W __atomcc_combine_gather.add.i32.
// CHECK-NEXT: W __atomcc_combine_gather.fadd.f64.
// CHECK:      V __atomcc_combine_pool.
// RUN: grep remark: %t.remarks | not grep -v 'routines.c:[1-9].* atomic f\?add'

// RUN: atomtool explain %s --format json -- %x86 -O2 > %t.json
// RUN: not grep __atomcc_combine %t.json
// RUN: %rows < %t.json | FileCheck %s --check-prefix=REPORT
// RUN: not atomtool explain %s --deny cas -- %x86 -O2 2>&1 > /dev/null \
// RUN:   | FileCheck %s --check-prefix=DENY --implicit-check-not=error

// RUN: %{compile} --target=riscv64-linux-gnu -DCAS -S -o - | not grep amoadd
// RUN: %{compile} --target=riscv64-linux-gnu -S -o - | grep -q amoadd

// RUN: %{compile} -c -o %t.o && %{compile} -DCAS -Dby_cas=again -c -o %t.again.o
// RUN: %atomcc -shared -nostdlib %t.o %t.again.o -o %t.so
// RUN: llvm-nm %t.so | grep -c _gather | FileCheck %s --check-prefix=LINKED
// RUN: llvm-nm -D %t.so | not grep __atomcc
// RUN: %{compile} -flto=thin -c -o %t.o && %{compile} -flto=thin -DCAS -Dby_cas=again -c -o %t.again.o
// RUN: %atomcc -flto=thin -fuse-ld=lld -shared -nostdlib %t.o %t.again.o -o %t.so
// RUN: llvm-nm %t.so | grep -c _gather | FileCheck %s --check-prefix=LINKED
// LINKED: {{^3$}}

#define ADD(cell, term) __atomic_fetch_add(cell, term, __ATOMIC_RELAXED)

void by_cas(int *p, const int *x, long n) {
#pragma clang atomic combine(on) lowering(cas)
  for (long i = 0; i < n; i++)
    ADD(p + x[i], 1);
  // REPORT: :[[#@LINE-1]] by_cas x86-64 add i32 combined
  // DENY: error: {{.*}}:[[#@LINE-2]]: atomic add i32 is combined, then a CAS loop
}

#ifndef CAS
void two_kinds(int *restrict p, double *restrict q, const int *x, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++) {
    ADD(p + x[i], 1);
    // REPORT-NEXT: :[[#@LINE-1]] two_kinds x86-64 add i32 combined
    ADD(q + x[i], 1);
    // REPORT-NEXT: :[[#@LINE-1]] two_kinds x86-64 fadd f64 combined
    // DENY: error: {{.*}}:[[#@LINE-2]]: atomic fadd f64 is combined, then a CAS loop
  }
}

#define FIVE(m, k) m(5 * k) m(5 * k + 1) m(5 * k + 2) m(5 * k + 3) m(5 * k + 4)
#define ONE(k) ADD(p + x[i + k], 1);
#define TEN(k) FIVE(ONE, 2 * k) FIVE(ONE, (2 * k + 1))

void seventy(int *p, const int *x, long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++) {
    TEN(0) TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6)
    // REPORT-NEXT: :[[#@LINE-1]] seventy x86-64 add i32 combined
  }
}
#endif
