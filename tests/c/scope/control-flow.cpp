// Constructors, destructors, exceptions and coroutines, for both pragmas.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -Werror -Wno-ignored-pragmas %s
// RUN: %{cxx} -O1 -S -emit-llvm -o - | %tags | FileCheck %s --match-full-lines
// RUN: %{cxx} -gline-tables-only -S -emit-llvm -o - | %hints | FileCheck %s --check-prefix=HINT
// RUN: %{cxx} -O0 -o %t && %t && %{cxx} -O2 -o %t && %t

#include <atomic>
#include <coroutine>

std::atomic<int> total;
int expected, cells[4];
#define ADD (expected += __LINE__, total.fetch_add(__LINE__), [] { asm("" ::"i"(__LINE__)); }(), 0)

struct Object {
  int member;
  Object() : member(ADD) { // CHECK-DAG: [[@LINE]]: none
#pragma clang atomic no_remote_memory(on)
#pragma clang cache_hint store(cells) t.k(1)
    cells[0] = ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
    // HINT: [[@LINE-1]]: store.0 t.k=1
  }
  ~Object() {
#pragma clang atomic skip_unchanged(on)
    (void)ADD; // CHECK-DAG: [[@LINE]]: skip.unchanged
  }
};

[[gnu::noinline]] int fail(bool really) { return really ? throw 1 : 0; }

void exceptions(bool really) try {
#pragma clang atomic lowering(cas)
  Object object;
  struct Local {
    int old;
    Local() : old(__atomic_fetch_add(cells, __LINE__, 0)) {} // CHECK-DAG: [[@LINE]]: lowering=cas
  } local;
  try {
    total.fetch_add(fail(really));
  } catch (int) {
    (void)ADD; // CHECK-DAG: [[@LINE]]: lowering=cas
    throw;
  }
} catch (...) {
  (void)ADD; // CHECK-DAG: [[@LINE]]: none
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int) { return {}; }
    void return_value(int) {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Task coroutine(int *p) {
#pragma clang atomic no_fine_grained_memory(on)
#pragma clang cache_hint load(p) t.k(2)
  co_yield ADD; // CHECK-DAG: [[@LINE]]: no.fine.grained.memory
  co_await std::suspend_never();
  co_yield p[1]; // HINT: [[@LINE]]: load.0 t.k=2
  co_return ADD; // CHECK-DAG: [[@LINE]]: no.fine.grained.memory
}

struct Moved {
  Moved() = default;
  Moved(Moved &&other) : value(other.value) {}
  int value = 7;
};

void coroutine_parameters() {
#pragma clang atomic no_remote_memory(on)
  struct Local {
    int member = 1 + ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  } local;
  [](Moved moved) -> Task { co_return cells[3] = moved.value; }(Moved());
}

int main(int count, char **) {
  exceptions(count > 0);
  Task task = coroutine(cells);
  task.handle.resume();
  task.handle.resume();
  coroutine_parameters();
  return total != expected || cells[3] != 7;
}
