// A combined update is one entry, which also says what applies its total.

// RUN: atomtool explain %s --format json -- %x86 -O2 | %rows | FileCheck %s
// RUN: not atomtool explain %s --deny cas -- %x86 -O2 2>&1 > /dev/null \
// RUN:   | FileCheck %s --check-prefix=DENY --implicit-check-not=error
// RUN: %atomcc %x86 -O2 -c %s -o %t.o
// RUN: %atomcc %x86 -O2 -c %s -o %t.reported.o -fplugin-arg-atomcc-report=%t.json
// RUN: cmp %t.o %t.reported.o

void sum(float *restrict total, int *restrict count, const float *from, int n) {
#pragma clang atomic combine(on)
  for (int i = 0; i < n; i++) {
    __atomic_fetch_add(total, from[i], __ATOMIC_RELAXED);
    // CHECK: combined.c:[[#@LINE-1]] sum x86-64 fadd f32 combined hot {{.*}} rests=combine(on) combine(on)@pragma:[[#@LINE-3]] | gathered
    // DENY: error: {{.*}}:[[#@LINE-2]]: atomic fadd f32 is combined, then a CAS loop, on x86-64
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
    // CHECK-NEXT: :[[#@LINE-1]] sum x86-64 add i32 combined
  }
}

void tickets(int *next, int *out, int n) {
#pragma clang atomic combine(on)
  for (int i = 0; i < n; i++)
    out[i] = __atomic_fetch_add(next, 1, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE-1]] tickets x86-64 add i32 native {{.*}} combine is not applied: its result is used
}

void waits(int *p, int v) {
#pragma clang atomic backoff(on)
  __atomic_fetch_nand(p, v, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE-1]] waits x86-64 nand i32 cas {{.*}} try=None rests= backoff(on)@pragma:[[#@LINE-2]]
  // DENY: error: {{.*}} nand i32 is a CAS loop
}
// CHECK-NEXT: end
