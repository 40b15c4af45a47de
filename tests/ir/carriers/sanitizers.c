// A hint hides no access from a sanitizer, wherever in the pipeline that runs, and shows it no use
// of a value that is only copied.

// DEFINE: %{cc} = %atomcc -O2 -Werror %s -o %t
// DEFINE: %{early} = -mllvm -sanitizer-early-opt-ep
// RUN: %{cc} -fsanitize=address && not %t heap 2>&1 | FileCheck %s --check-prefix=ASAN
// RUN: %{cc} -fsanitize=address %{early} && not %t heap 2>&1 | FileCheck %s --check-prefix=ASAN
// ASAN: heap-buffer-overflow

// This one always runs inside the optimiser, and leaves no attribute in the IR.
// RUN: %{cc} -fsanitize=local-bounds -fno-sanitize-trap=all -fno-sanitize-recover=all && not %t local 2>&1 | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: runtime error: access out of bounds

// RUN: %{cc} -fsanitize=memory -Rpass=atomcc 2>&1 | FileCheck %s --check-prefix=MSAN && %t uninitialized
// RUN: %{cc} -fsanitize=memory -O0 && %t uninitialized
// RUN: %{cc} -fsanitize=memory %{early} && %t uninitialized
// MSAN: on a store is dropped: MemorySanitizer

// Each of the others instruments as many accesses as it does for Clang, from IR input too.
// DEFINE: %{kind} =
// DEFINE: %{flags} = %x86 -O2 -fsanitize=%{kind} %{early} -S -emit-llvm -o -
// DEFINE: %{count} = grep -cE "call .*(__tsan_(read|write)|__asan_report)"
// DEFINE: %{same} = %clang -w %s %{flags} | %{count} > %t.stock && \
// DEFINE:   %atomcc %s %{flags} | %{count} | diff - %t.stock && \
// DEFINE:   %atomcc %s %{flags} -Xclang -disable-llvm-passes > %t.ll && %atomcc %t.ll %{flags} | %{count} | diff - %t.stock
// REDEFINE: %{kind} = thread
// RUN: %{same}
// REDEFINE: %{kind} = address
// RUN: %{same}

#include <stdlib.h>

volatile int past_the_end = 12;

__attribute__((noinline)) void spread(float *restrict to, const float *restrict from, int count) {
#pragma clang cache_hint store(to) reuse(none)
  for (int i = 0; i < count; i++)
    to[2 * i] = from[i];
}

static inline __attribute__((always_inline)) int read_past(int *cells) {
#pragma clang cache_hint load(cells) reuse(none)
  return cells[past_the_end];
}

int main(int count, char **arguments) {
  if (arguments[1][0] == 'h') {
    int *volatile cells = calloc(10, sizeof(int));
    return read_past(cells) == 1;
  }
  if (arguments[1][0] == 'l') {
    int cells[10] = {past_the_end};
    return read_past(cells) == past_the_end + 12345;
  }
  float *from = malloc(16), *to = malloc(32);
  from[0] = 1;
  spread(to, from, 4);
  return to[0] != 1;
}
