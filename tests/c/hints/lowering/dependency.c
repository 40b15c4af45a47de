// An address dependency does not order an ldnp or an ldnt1, so a barrier must, or the hint goes.
// DEFINE: %{compile} = %atomcc --target=aarch64-linux-gnu -ffreestanding -O2 -fno-unroll-loops -S %s
// RUN: %{compile} -o - -Xclang -verify -Rpass=atomcc \
// RUN:   | FileCheck %s --implicit-check-not=dmb --implicit-check-not=ldnp
// RUN: %{compile} -o - -march=armv8-a+sve -msve-vector-bits=256 | FileCheck %s --check-prefix=SVE
// SVE-NOT: ldnt1
// SVE:     {{^}}global:
// SVE:     ldnt1
// SVE:     {{^}}nest:
// SVE-NOT: ldnt1
// SVE:     dmb ishld
// SVE:     ldnt1

typedef long Four __attribute__((vector_size(32)));
typedef struct Node {
  Four value;
  struct Node *next;
} Node;
extern Four *current, table[];
extern long position;
#define STREAM _Pragma("clang cache_hint load(p) reuse(none)")

void from_volatile(Four *out) {
  Four *p = *(Four *volatile *)&current;
  { STREAM *out = *p; } // expected-remark {{is dropped: ldnp is not ordered}}
}

void from_caller(Four *out, Four *p) {
  STREAM __builtin_memcpy(out, p, 64); // expected-remark {{is dropped: ldnp is not ordered}}
}

void by_index(Four *out) {
  Four *p = table;
  long i = __atomic_load_n(&position, __ATOMIC_RELAXED);
  { STREAM *out = p[i]; } // expected-remark {{is dropped: ldnp is not ordered}}
}

void chasing(Four *restrict out, Node *list) {
  for (Node *node = list; node; node = node->next) {
    Four *p = &node->value;
    { STREAM *out++ = *p; } // expected-remark {{is dropped: ldnp is not ordered}}
  }
}

// CHECK-LABEL: {{^}}global:
// CHECK:       ldnp
void global(Four *out) {
  Four *p = table;
  { STREAM *out = p[3]; } // expected-remark-re {{the access is an ldnp or an stnp{{$}}}}
}

// CHECK-LABEL: {{^}}acquired:
// CHECK:       ldar
// CHECK:       ldnp
void acquired(Four *out) {
  Four *p = __atomic_load_n(&current, __ATOMIC_ACQUIRE);
  { STREAM *out = *p; } // expected-remark-re {{the access is an ldnp or an stnp{{$}}}}
}

// One barrier serves a whole nest, and all its loads.
// CHECK-LABEL: {{^}}nest:
// CHECK:       dmb ishld
// CHECK:       Loop Header: Depth=1
// CHECK-COUNT-2: ldnp
void nest(Four *restrict out, Four *p, long rows, long n) {
  STREAM
  for (long row = 0; row < rows; row++)
    for (long i = 0; i < n; i++)
      *out++ = p[i] + p[row * n + i]; // expected-remark 2 {{a dmb ishld before the loop}}
}

// Each row's pointer is a load of its own.
// CHECK-LABEL: {{^}}by_rows:
// CHECK:       Loop Header: Depth=1
// CHECK:       ldr x{{[0-9]+}}, [x1
// CHECK:       dmb ishld
// CHECK:       Inner Loop Header: Depth=2
// CHECK:       ldnp
void by_rows(Four *restrict out, Four *volatile *all, long rows) {
  for (long row = 0; row < rows; row++) {
    Four *p = all[row];
    for (long i = 0; i < 100; i++) {
      STREAM *out++ = -p[i]; // expected-remark {{a dmb ishld before the loop}}
    }
  }
}

// CHECK-LABEL: {{^}}long_copy:
// CHECK:       ldr x{{[0-9]+}}, [x{{[0-9]+}}]
// CHECK:       dmb ishld
// CHECK:       Loop Header
// CHECK:       ldnp
void long_copy(Four *out) {
  Four *p = __atomic_load_n(&current, __ATOMIC_RELAXED);
  { STREAM __builtin_memcpy(out, p, 4096); } // expected-remark {{a dmb ishld before the loop}}
}
