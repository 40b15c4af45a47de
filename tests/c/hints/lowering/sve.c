// SVE loops get ldnt1 and stnt1, and compute what they did, at each vector length.

// DEFINE: %{compile} = %atomcc --target=aarch64-linux-gnu -march=armv8-a+sve -O2 %s
// RUN: %{compile} -S -o - -Rpass=atomcc 2> %t.remarks | FileCheck %s --implicit-check-not=dmb --implicit-check-not=nt1
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %{compile} -mcpu=neoverse-v2 -DV2 -S -o - | FileCheck %s --check-prefix=V2
// RUN: %{compile} -fuse-ld=lld -static -o %t
// RUN: qemu-aarch64 -cpu max,sve-default-vector-length=16 %t
// RUN: qemu-aarch64 -cpu max,sve-default-vector-length=64 %t

#include <string.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define LOOP(lanes, masked, ...)                                                                   \
  PRAGMA(clang loop vectorize_width(lanes, scalable) vectorize_predicate(masked))                  \
  PRAGMA(clang loop interleave_count(1))                                                           \
  for (long i = 0; i < n; i++) __VA_ARGS__;
#define FUNCTION(name, type) __attribute__((noinline)) void name(type *restrict to, type *restrict from, long n)
#define BOTH(name, type, ...)                                                                      \
  FUNCTION(plain_##name, type) { LOOP(__VA_ARGS__) }                                               \
  FUNCTION(name, type) { PRAGMA(clang cache_hint load(from) store(to) reuse(none)) LOOP(__VA_ARGS__) }

// CHECK-LABEL: {{^}}floats:
// CHECK:       dmb ishld
// CHECK:       ldnt1w
// CHECK:       stnt1w
// REMARK-DAG: sve.c:[[@LINE+2]]:{{.*}} on a load is applied: the access is an ldnt1, and a dmb ishld
// REMARK-DAG: sve.c:[[@LINE+1]]:{{.*}} on a store is applied: the access is an ldnt1 or an stnt1
BOTH(floats, float, 4, disable, to[i] = 2 * from[i])

// CHECK-LABEL: {{^}}masked:
// CHECK:       dmb ishld
// CHECK:       ldnt1d
// CHECK:       stnt1d
BOTH(masked, double, 2, enable, if (from[i] > 1) to[i] = -from[i])

// CHECK-LABEL: {{^}}two_registers:
// CHECK:       dmb ishld
// CHECK-COUNT-2: ldnt1h
// CHECK-COUNT-2: stnt1h
BOTH(two_registers, short, 16, enable, to[i] = from[i] + 1)

// CHECK-LABEL: {{^}}pointers:
// CHECK:       dmb ishld
// CHECK:       ldnt1d
// CHECK:       stnt1d
BOTH(pointers, char *, 2, enable, to[i] = from[i] + i)

// REMARK-DAG: sve.c:[[@LINE+1]]:{{.*}} on a store is dropped: {{.*}} does not fill whole SVE registers
BOTH(half_register, char, 8, enable, to[i] = from[i] + 1)

// A load whose value is only tested has no mask, and the backend would then make an ld1b of it.
// V2-LABEL: {{^}}tested:
// V2:       ldnt1w
// V2-NOT:   ld1b
// V2:       .Lfunc_end
#ifdef V2
FUNCTION(tested, float) {
#pragma clang cache_hint load(from) reuse(none)
  for (long i = 0; i < n; i++)
    if (from[i] > 0)
      to[i] = 2 * from[i];
}
#endif

// The address of each load comes from another load, in the same loop.
// CHECK-LABEL: {{^}}dependent:
__SVFloat32_t dependent(__SVFloat32_t *volatile *rows, __SVFloat32_t sum) {
  for (int i = 0; i < 1000; i++) {
    __SVFloat32_t *row = rows[i];
    {
#pragma clang cache_hint load(row) reuse(none)
      sum += *row; // REMARK-DAG: sve.c:[[@LINE]]:{{.*}} is dropped: {{.*}} nor is ldnt1
    }
  }
  return sum;
}

enum { LONGEST = 100 };
static _Alignas(8) char source[8 * LONGEST], wanted[8 * LONGEST], got[8 * LONGEST];

#define DIFFERS(name)                                                                              \
  (memset(wanted, 1, sizeof wanted), plain_##name((void *)wanted, (void *)source, n),              \
   memset(got, 1, sizeof got), name((void *)got, (void *)source, n), memcmp(wanted, got, sizeof got))

int main(void) {
  // No bytes make a NaN.
  for (unsigned i = 0; i < sizeof source; i++)
    source[i] = i * 37 % 127;
  for (long n = 0; n <= LONGEST; n++)
    if (DIFFERS(floats) || DIFFERS(masked) || DIFFERS(two_registers) || DIFFERS(pointers) || DIFFERS(half_register))
      return 1;
}
