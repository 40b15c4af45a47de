// The marks hide nothing from coverage mapping: its regions are stock Clang's.

// DEFINE: %{regions} = -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc -Xclang -dump-coverage-mapping -c %s -o %t.o
// RUN: %atomcc %{regions} > %t.ours
// RUN: %clang %{regions} | diff - %t.ours

int call(int);

void branches(int *p, int c) {
#pragma clang atomic no_remote_memory(on)
#pragma clang cache_hint load(p) reuse(none)
  call(c > 5 ? call(7) : 0);
  call(c > 5 && p[c ? 1 : 2] < 9);
  __atomic_fetch_add(p, c || call(c), __ATOMIC_RELAXED);
}
