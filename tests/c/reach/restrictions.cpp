// A restriction needs no proof that an atomic is on the caller's memory. On gfx90a, `or` and `inc`
// are single instructions only under a promise about the memory.

// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// DEFINE: %{cxx} = %atomcxx %gfx90a -O2 -isystem . -Werror=ignored-pragmas -Werror=backend-plugin -S -o -
// RUN: %{cxx} pragma.cpp | FileCheck %s --implicit-check-not=_atomic_
// RUN: %{cxx} flag.cpp -fatomic=no_remote_memory:off,no_fine_grained_memory:off | FileCheck %s --check-prefix=LOOP
// RUN: %{cxx} flag.cpp | FileCheck %s --check-prefix=NATIVE
// LOOP: _atomic_cmpswap
// NATIVE: _atomic_inc

// A promise from the flag still yields to the header.
// RUN: %{cxx} flag.cpp -fatomic=no_remote_memory:on -emit-llvm | %tags | grep -x "7: .*no.fine.grained.memory"

//--- library.h
#define SET(cell) __scoped_atomic_fetch_or(cell, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
struct Grid {
  int *cells;
  long size;
};
struct Accessor {
  const Grid &grid;
  void set(int index) const { SET(grid.cells + index); }
};
template <class P> void forward(P &&cell) { SET(cell); }
inline void captured(int *cell) { [&] { SET(cell); }(); }
inline void laundered(unsigned long address) { SET((int *)address); }
inline int own;
inline void either(int *cell, bool which) { SET(which ? cell : &own); }
inline void own_only(int *) { SET(&own); }
inline void wrap(unsigned *cell) {
  [[clang::atomic(remote_memory, no_fine_grained_memory)]] {
    __scoped_atomic_fetch_uinc(cell, 7, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
}

//--- pragma.cpp
#include <library.h>
#define OFF _Pragma("clang atomic no_remote_memory(off) no_fine_grained_memory(off)")
extern "C" {
void accessor(Grid *grid) { OFF Accessor{*grid}.set(1); }
void forwarded(int *cell) { OFF forward(cell); }
void capture(int *cell) { OFF captured(cell); }
void integer(int *cell) { OFF laundered((unsigned long)cell); }
void in_doubt(int *cell, bool which) { OFF either(cell, which); }
void attribute(unsigned *cell) { OFF wrap(cell); }
// CHECK-COUNT-6: _atomic_cmpswap

void elsewhere(int *cell) { OFF own_only(cell), SET(cell); }
// CHECK-LABEL: {{^}}elsewhere:
// CHECK: _atomic_or
// CHECK: _atomic_cmpswap
}

//--- flag.cpp
#include <library.h>
void kernel(unsigned *cell) { wrap(cell); }
