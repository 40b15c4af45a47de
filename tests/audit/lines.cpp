// A site is at the user's line, beneath which the library was inlined, with each form of DWARF.

// RUN: g++ -O2 -g -gz -ffunction-sections -c %s -o %t.o
// RUN: %clangxx -O2 -gdwarf-4 -shared -fPIC %s -o %t.so
// RUN: atomtool audit %t.o | FileCheck %s --check-prefixes=CHECK,LIBRARY
// RUN: atomtool audit %t.so | FileCheck %s --check-prefixes=CHECK,LIBRARY
// RUN: %clangxx --target=riscv64-linux-gnu -O2 -g -gz=zstd -DBARE -c %s -o %t.o
// RUN: atomtool audit %t.o | FileCheck %s
// RUN: %clangxx --target=aarch64-linux-gnu -O2 -g -DBARE -c %s -o %t.o
// RUN: atomtool audit %t.o | FileCheck %s

// Without optimisation, the loop calls a function that holds the instruction.
// RUN: g++ -O0 -g -c %s -o %t.o
// RUN: atomtool audit %t.o | FileCheck %s --check-prefix=CALLED

static inline void tally(int *cell) {
  // CHECK:      {{^}}  count(int*, int){{$}}
  // CHECK-NEXT: lines.cpp:[[@LINE+1]]: {{native|library|LL/SC loop for}} add
  __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED);
}

void count(int *cells, int at) { tally(cells + at); }

#ifndef BARE
#include <atomic>

void triple(std::atomic<float> &cell, float seen) {
  // LIBRARY:      {{^}}  triple(std::atomic<float>&, float){{$}}
  // LIBRARY:      lines.cpp:[[@LINE+2]]: CAS loop (lock cmpxchgl)
  // CALLED: lines.cpp:[[@LINE+1]]: CAS loop (call std::atomic<float>::compare_exchange_weak(
  while (!cell.compare_exchange_weak(seen, seen * 3)) {}
}
#endif
