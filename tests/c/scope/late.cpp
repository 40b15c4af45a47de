// A function has the options of the place where it is written, whenever Clang emits it.

// DEFINE: %{cxx} = %atomcxx %x86 -std=c++20 -fblocks -O1 -Werror
// DEFINE: %{check} = -S -emit-llvm -o - | %tags | FileCheck %s --match-full-lines
// RUN: %{cxx} %s %{check}
// RUN: %{cxx} -femit-all-decls %s %{check}
// RUN: %{cxx} -xc++-header %s -o %t.pch
// RUN: echo | %{cxx} -include-pch %t.pch -xc++ - %{check}
// RUN: %{cxx} -O0 -gline-tables-only -S -emit-llvm %s -o - | %hints | FileCheck %s --check-prefix=HINT

int cell, *table;
#define ADD __atomic_fetch_add(&cell, __LINE__, __ATOMIC_RELAXED)
#define BACKOFF _Pragma("clang atomic backoff(on)")

auto outer = [] {
  BACKOFF
  [](auto) { ADD; }(0); // CHECK-DAG: [[@LINE]]: backoff
};
template <class T> auto variable_template = [] {
  BACKOFF
  [](auto) { ADD; }(T()); // CHECK-DAG: [[@LINE]]: backoff
};
struct Member {
  void (*lambda)() = [] {
    BACKOFF
    [](auto) { ADD; }(0); // CHECK-DAG: [[@LINE]]: backoff
  };
  void (^block)() = ^{
    BACKOFF
    ADD; // CHECK-DAG: [[@LINE]]: backoff
  };
};
void defaults(
    void (*lambda)() = [] {
      BACKOFF
      [](auto) { ADD; }(0); // CHECK-DAG: [[@LINE]]: backoff
    },
    void (^block)() = ^{
      BACKOFF
      ADD; // CHECK-DAG: [[@LINE]]: backoff
    });
int (^file_scope_block)(int *) = ^(int *p) {
  BACKOFF
#pragma clang cache_hint load(p) t.block(1)
  ADD;       // CHECK-DAG: [[@LINE]]: backoff
  return *p; // HINT-DAG: [[@LINE]]: load.0 t.block=1
};

template <auto F> [[gnu::used]] void call() { F(); }
template void call<[] {
  BACKOFF
  ADD; // CHECK-DAG: [[@LINE]]: backoff
}>();

template <class T> void in_types() {
  BACKOFF
#pragma clang cache_hint load(table) t.type(1)
  decltype([] { ADD; })()(); // CHECK-DAG: [[@LINE]]: backoff
  using Read = decltype([](auto i) { return table[i]; }); // HINT-DAG: [[@LINE]]: load.0 t.type=1
  Read()(0);
  [[clang::atomic(no_remote_memory)]] {
    call<[] { ADD; }>(); // CHECK-DAG: [[@LINE]]: backoff no.remote.memory
  }
}

void members() {
  BACKOFF
  struct Local {
    int old = ADD; // CHECK-DAG: [[@LINE]]: backoff
    [[gnu::used]] void eager() { ADD; } // CHECK-DAG: [[@LINE]]: backoff
  } local;
  // This instance sends CodeGen to work while the block is still open.
  [](auto) {}(0);
  [](void (*f)() = [] { ADD; }) { f(); }(); // CHECK-DAG: [[@LINE]]: backoff
}

namespace space {
// The first instance is emitted before the namespace ends, and lacks the second's lambda.
template <bool First> void branches() {
  BACKOFF
  if constexpr (First)
    ADD; // CHECK-DAG: [[@LINE]]: backoff
  else
    decltype([] { ADD; })()(); // CHECK-DAG: [[@LINE]]: backoff
}
template void branches<true>();
template void branches<false>();
} // namespace space

void use() {
  outer();
  variable_template<int>();
  Member member;
  member.lambda();
  member.block();
  defaults();
  in_types<int>();
  decltype([] { ADD; })()(); // CHECK-DAG: [[@LINE]]: none
}
