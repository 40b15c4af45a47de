// Whoever resumes a coroutine sees every update that it made before it suspended.

// RUN: %clangxx -std=c++20 -w %s -o %t && %t
// RUN: %atomcxx -std=c++20 -O2 %s -o %t -Rpass=atomcc 2> %t.remarks && %t
// RUN: FileCheck %s < %t.remarks

#include <cassert>
#include <coroutine>

#define COMBINE _Pragma("clang atomic combine(on)")
#define ADD(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)

struct Steps {
  struct promise_type {
    Steps get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int) { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
  ~Steps() { handle.destroy(); }
};

static Steps awaits(long *total, long) {
  COMBINE
  for (;;) {
    ADD(total, 1); // CHECK-DAG: :[[#@LINE]]:{{.*}} is not combined: it is in no loop
    co_await std::suspend_always{};
  }
}

static Steps yields(long *total, long n) {
  COMBINE
  for (;; co_yield 0)
    for (long i = 0; i < n; i++)
      ADD(total, 1); // CHECK-DAG: :[[#@LINE]]:{{.*}} is combined
}

template <auto start> [[gnu::noinline]] long watch(long *total, long *same, long n) {
  long seen = 0;
  Steps steps = start(total, n);
  for (long i = 0; i < n; i++) {
    steps.handle.resume();
    seen += *same;
  }
  return seen;
}

int main() {
  volatile long n = 1000;
  long one = 0, other = 0;
  assert(watch<awaits>(&one, &one, n) == 501500);
  assert(watch<yields>(&other, &other, n) == 501500 * n);
}
