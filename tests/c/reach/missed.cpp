// Code that runs for a restricted block with no plain call to it still gets the warning.

// RUN: %atomcxx %x86 -std=c++20 -O2 -fblocks -fopenmp -fopenmp-targets=x86_64-linux-gnu --offload-host-only -c %s -o %t.o -Xclang -verify -Xclang -verify-ignore-unexpected=note

#include <coroutine>

#define SET(cell) __atomic_fetch_or(cell, 1, __ATOMIC_RELAXED)

struct Counter {
  int *cell;
  void point_at(int *to) { cell = to; }
  int next() { return SET(cell); }
};
void loop_bound(int *cell) {
  Counter counter;
  counter.point_at(cell);
  {
#pragma clang atomic lowering(cas) // expected-warning {{does not reach an atomic in a function that is no wrapper}}
    SET(cell);
#pragma omp simd
    for (int i = 0; i < counter.next(); i++)
      cell[i + 1] = 0;
  }
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void unhandled_exception() {}
  };
};
struct Awaiter : std::suspend_always {
  int *cell;
  void await_suspend(std::coroutine_handle<>) { SET(cell); }
};
Task awaits(int *cell) {
#pragma clang atomic lowering(cas) // expected-warning {{does not reach an atomic in a function that is no wrapper}}
  SET(cell);
  co_await Awaiter{{}, cell};
}

static void offloads(int *cell) {
#pragma omp target is_device_ptr(cell)
  SET(cell);
}
static void calls_a_block(int *cell) { ^{ SET(cell); }(); }
static void callback(short *cell) { SET(cell); }
void elsewhere(void (*)(short *));
[[gnu::noinline]] void labelled(int *cell) {
  asm volatile("only_once: nop");
  SET(cell);
}

#define EVERYWHERE _Pragma("clang atomic lowering(cas) reach(calls)") SET(cell);
void region(int *cell) { EVERYWHERE offloads(cell); }     // expected-warning {{'omp target' region}}
void block(int *cell) { EVERYWHERE calls_a_block(cell); } // expected-warning {{through a pointer}}
void handed(int *cell) { EVERYWHERE elsewhere(callback); } // expected-warning {{through a pointer}}
void label(int *cell) { EVERYWHERE labelled(cell); }      // expected-warning {{a label in assembly}}

struct Guard {
  int *cell;
  ~Guard() { SET(cell); }
};
void (^literal)(int *) = ^(int *cell) {
#pragma clang atomic lowering(cas) // expected-warning {{in a function that is no wrapper}}
  SET(cell);
  Guard guard{cell};
};
void attribute(int *cell) {
#pragma clang atomic backoff(on) // expected-warning {{'no_remote_memory(off)' does not reach}}
  SET(cell);
  [[clang::atomic(remote_memory)]] { Guard guard{cell}; }
}
