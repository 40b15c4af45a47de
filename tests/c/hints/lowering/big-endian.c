// LLVM has ldnp and stnp for little-endian AArch64 only, and the remark must not claim one.
// RUN: %atomcc --target=aarch64_be-linux-gnu -O2 -Rpass=atomcc -Xclang -verify -S %s -o %t.s
// RUN: not grep -e ldnp -e stnp -e dmb %t.s

typedef float Eight __attribute__((vector_size(32)));

void copy(Eight *to, Eight *from, long n) {
#pragma clang cache_hint load(from) store(to) reuse(none)
  for (long i = 0; i < n; i++)
    to[i] = -from[i]; // expected-remark 2 {{is dropped: LLVM 22 picks no ldnp or stnp on a big-endian target}}
}
