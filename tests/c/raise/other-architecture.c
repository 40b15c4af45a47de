// Where atomcc has no rules, a loop stays as Clang wrote it.

// DEFINE: %{flags} = --target=powerpc64le-linux-gnu -O2 -S %s
// RUN: %atomcc %{flags} -DHOW=cas -o %t.s
// RUN: %clang %{flags} -w -o %t.clang.s
// RUN: diff %t.s %t.clang.s
// RUN: %atomcc %{flags} -DHOW=native -o %t.s -Xclang -verify

#define PRAGMA(text) _Pragma(#text)
#define LOWERING(how) PRAGMA(clang atomic lowering(how))

void add(_Atomic float *p, float v) {
  LOWERING(HOW)
  *p += v; // expected-error {{stays a loop: atomcc has no rules for the target}}
}
