// Templates, lambdas and local classes keep their scope, also through a precompiled header.

// DEFINE: %{cxx} = %atomcxx %x86 -std=c++20 -O1 -Werror
// RUN: %{cxx} -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines
// RUN: %{cxx} -xc++-header %s -o %t.pch
// RUN: echo | %{cxx} -include-pch %t.pch -S -emit-llvm -xc++ - -o - | %tags | FileCheck %s --match-full-lines
// RUN: %{cxx} -emit-ast %s -o %t.ast
// RUN: %{cxx} -S -emit-llvm %t.ast -o - | %tags | FileCheck %s --match-full-lines

int cell;
#define ADD __atomic_fetch_add(&cell, __LINE__, __ATOMIC_RELAXED)

template <class T> void function_template() {
  {
#pragma clang atomic no_remote_memory(on)
    ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  }
  ADD; // CHECK-DAG: [[@LINE]]: none
}
// The first is emitted before the second is instantiated from the same nodes.
template void function_template<int>();
template void function_template<long>();

template <class T> struct Unused {
  void method() {
#pragma clang atomic no_remote_memory(on)
  }
};

namespace space {
struct Class {
  [[gnu::used]] void eager() {
#pragma clang atomic no_remote_memory(on)
    ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  }
  constexpr int constant(bool update) const {
#pragma clang atomic skip_unchanged(on)
    return update ? ADD : 1; // CHECK-DAG: [[@LINE]]: skip.unchanged
  }
};
static_assert(Class().constant(false) == 1);
} // namespace space

auto at_file_scope = [](auto) {
#pragma clang atomic lowering(cas)
  ADD; // CHECK-DAG: [[@LINE]]: lowering=cas
};

int with_default(int = ADD); // CHECK-DAG: [[@LINE]]: none

void lambdas() {
#pragma clang atomic no_remote_memory(on)
  [old = ADD] { // CHECK-DAG: [[@LINE]]: no.remote.memory
    [](auto) {
#pragma clang atomic skip_unchanged(on)
      ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory skip.unchanged
    }(0);
  }();
  struct Local {
    ~Local() { ADD; } // CHECK-DAG: [[@LINE]]: no.remote.memory
  } local;
  __atomic_fetch_add(&cell, with_default(), __ATOMIC_RELAXED);
  at_file_scope(0);
  space::Class().constant(true);
}
