// A loop passes between its versions as its pauses start and end, and may end
// in any of them.

// RUN: %clang -O1 -w %s -o %t && %t > %t.expected
// RUN: %atomcc -O2 -g -fverify-intermediate-code %s -o %t
// RUN: %t | diff %t.expected -

// RUN: %atomcc -O2 -S -emit-llvm -fatomic-lower=annotated -fno-unroll-loops \
// RUN:   %s -o - | FileCheck %s
// RUN: %atomcc -O2 -S -emit-llvm -fatomic-lower=annotated %s -o - \
// RUN:   | FileCheck %s --check-prefix=UNROLLED

int printf(const char *, ...);

enum { CELLS = 1 << 14, LONGEST = 30000 };
unsigned cells[CELLS], indices[LONGEST];

#define ADD(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)

// One atomic in each version for a pause.
// CHECK-LABEL: @plain(
// CHECK-COUNT-2: atomicrmw add ptr {{.*}}, i32 77
// CHECK-NOT: atomicrmw add ptr {{.*}}, i32 77
// CHECK-LABEL: @searching(
// UNROLLED-COUNT-10: atomicrmw add ptr {{.*}}, i32 77
__attribute__((noinline)) void plain(long n) {
#pragma clang atomic combine(on)
  for (long i = 0; i < n; i++)
    ADD(&cells[indices[i]], 77);
}

// Several updates and exits, and values that outlive a trip and the loop.
__attribute__((noinline)) unsigned searching(long n, unsigned last) {
#pragma clang atomic combine(on)
  unsigned one = 1, other = 2;
  for (long i = 0; i < n; i++) {
    unsigned index = indices[i], sum = one + other + index;
    ADD(&cells[index], one);
    if (i + (index & 1) == last)
      return ~sum;
    if (index % 3)
      ADD(&cells[index ^ 1], other);
    one = other;
    other = sum;
  }
  return one;
}

// The accumulator outlives the inner loop.
__attribute__((noinline)) void nested(long n, long width) {
#pragma clang atomic combine(on)
  for (long row = 0; row + width <= n; row += width)
    for (long i = 0; i < width; i++)
      ADD(&cells[indices[row + i]], row);
}

int main(void) {
  unsigned state = 1;
  for (unsigned spread = 4; spread <= CELLS; spread *= 16) {
    for (long i = 0; i < LONGEST; i++)
      indices[i] = ((state = state * 1664525 + 1013904223) >> 16) % spread;
    for (long n = 0; n < LONGEST; n += 1 + n / 400 * 97) {
      plain(n);
      nested(n, 1 + n % 37);
      unsigned sum = searching(n, -1) + searching(LONGEST, n);
      for (long i = 0; i < spread; i++)
        sum = sum * 31 + cells[i];
      printf("%u %ld %u\n", spread, n, sum);
    }
  }
}
