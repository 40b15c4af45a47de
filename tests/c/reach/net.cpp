// An atomic that the walk of the syntax tree does not mark still gets the restrictions of the blocks
// that its function overlaps. `ATOMCC_MARK_NOTHING` breaks the walk, so that only this net is left.

// DEFINE: %{cxx} = %atomcxx %gfx90a -std=c++20 -O2 -S %s -o -
// RUN: %{cxx} | FileCheck %s --implicit-check-not=_atomic_
// RUN: env ATOMCC_MARK_NOTHING=1 %{cxx} -w | FileCheck %s --implicit-check-not=_atomic_
// RUN: %atomcxx %x86 -std=c++20 -fopenmp -DHOST -S -emit-llvm %s -o - | %tags | FileCheck %s --check-prefix=REDUCTION

// No promise goes that way, and nothing that may be outside the block is made an error.
// RUN: env ATOMCC_MARK_NOTHING=1 %{cxx} -DNATIVE -emit-llvm 2> %t.log | %tags | not grep -e backoff -e native
// RUN: FileCheck %s --check-prefix=WARNED < %t.log

#define SET(cell) __atomic_fetch_or(cell, 1, __ATOMIC_RELAXED)
#define OFF _Pragma("clang atomic no_remote_memory(off) no_fine_grained_memory(off)")

#if HOST
void reduce(int *cells, int *total) {
#pragma clang atomic lowering(cas)
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 9; i++)
    sum += cells[i];
  *total = sum;
}
// REDUCTION: : lowering=cas
#elif NATIVE
void native(int *cell) {
#pragma clang atomic lowering(native) backoff(on)
  // WARNED: net.cpp:[[@LINE-1]]:1: warning: 'lowering(native)' does not reach an atomic that Clang may have generated
  SET(cell);
}
#else
inline void wrapper(int *cell) { _Pragma("clang atomic inherit(on)") SET(cell); }
int global;
extern "C" {
void plain(int *cell) { OFF SET(cell); }
void lambda(int *cell) { OFF [](auto *cell) { SET(cell); }(cell); }
void wrapped(int *cell) { OFF wrapper(cell); }
void default_argument() { OFF [](int = SET(&global)) {}(); }
void member(int *) { OFF struct { int old = SET(&global); } local; }
// CHECK-COUNT-5: _atomic_cmpswap

void outside(int *cell) { SET(cell); }
// CHECK-LABEL: {{^}}outside:
// CHECK: _atomic_or
}
#endif
