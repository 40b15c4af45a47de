// `reach(calls)`: a called function counts as written at the call.

// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// DEFINE: %{cxx} = %atomcxx %x86 -std=c++20 -fopenmp -isystem . -Werror=ignored-pragmas user.cpp -S -emit-llvm -o -
// RUN: %{cxx} -O0 -Xclang -disable-O0-optnone | opt -passes=sroa -S | %tags | sort -n | uniq | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %{cxx} -O2 | %tags | sort -n | uniq | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: not %atomcxx -c user.cpp -fatomic=reach:calls 2>&1 | grep "can only be written in a pragma"

//--- library.h
inline int uses;
inline void library_add(int *cell) {
  __atomic_fetch_add(cell, __LINE__, 0); // CHECK: [[@LINE]]: backoff lowering=cas
  // A promise is still only for what the caller handed over.
  __atomic_fetch_add(&uses, __LINE__, 0); // CHECK: [[@LINE]]: lowering=cas
}
template <class F> void library_each(int count, F visit) {
#pragma omp parallel
  __atomic_fetch_add(&uses, __LINE__, 0); // CHECK: [[@LINE]]: lowering=cas
  for (int i = 0; i < count; i++)
    visit(i);
}

//--- user.cpp
#include <library.h>
#define ADD(cell) __atomic_fetch_add(cell, __LINE__, 0)
int global;

static void deepest(int *cell) {
  ADD(cell);    // CHECK: [[@LINE]]: backoff lowering=cas
  ADD(&global); // CHECK: [[@LINE]]: backoff lowering=cas
  library_add(cell);
}
static void own_pragma(int *cell) {
#pragma clang atomic backoff(off) no_remote_memory(on)
  ADD(cell); // CHECK: [[@LINE]]: lowering=cas no.remote.memory
}
void shared(int *cell) {
  ADD(cell); // CHECK: [[@LINE]]: backoff lowering=cas
             // CHECK: [[@LINE-1]]: none
}
void recursive(int *cell, int depth) {
  ADD(cell); // CHECK: [[@LINE]]: backoff lowering=cas
             // CHECK: [[@LINE-1]]: none
  if (depth)
    recursive(cell + 1, depth - 1);
}
static void region(int *cell) {
#pragma omp parallel
  ADD(cell); // CHECK: [[@LINE]]: backoff lowering=cas
}
namespace {
struct Accessor {
  int *const &cells;
  void operator()(int index) const { ADD(cells + index); } // CHECK: [[@LINE]]: backoff lowering=cas
};
} // namespace
struct OutOfLine {
  explicit OutOfLine(int *cell);
};
// Clang calls this by an alias.
OutOfLine::OutOfLine(int *cell) {
  ADD(cell); // CHECK: [[@LINE]]: backoff lowering=cas
             // CHECK: [[@LINE-1]]: none
}
static void last(int *cell) { ADD(cell); } // CHECK: [[@LINE]]: backoff lowering=cas no.remote.memory
static void only_calls(int *cell) {
#pragma clang atomic no_remote_memory(on)
  last(cell);
}
static void middle(int *cell, int count) {
  deepest(cell), own_pragma(cell), shared(cell), recursive(cell, count), region(cell);
  library_each(count, Accessor{cell});
  OutOfLine made(cell);
  only_calls(cell);
}
static void beyond(int *cell) { ADD(cell); } // CHECK: [[@LINE]]: none

void kernel(int *cell, int count) {
#pragma clang atomic backoff(on) lowering(cas) reach(calls)
  middle(cell, count);
  {
#pragma clang atomic reach(block) lowering(auto)
    beyond(cell);
    ADD(cell); // CHECK: [[@LINE]]: backoff
  }
}
