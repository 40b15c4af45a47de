// What makes a function a wrapper, which of its atomics a caller reaches, and who wins.

// RUN: rm -rf %t && split-file --leading-lines %s %t && cd %t
// DEFINE: %{cxx} = %atomcxx %gfx90a -O2 -Werror -isystem system -Ilibrary -fatomic-remote-memory -fatomic-fine-grained-memory
// DEFINE: %{check} = -S -emit-llvm -o - | %tags | FileCheck %s --match-full-lines
// RUN: %{cxx} user.cpp %{check} --check-prefixes=CHECK,UNLISTED
// RUN: %{cxx} user.cpp -fatomic-wrappers=library/ %{check} --check-prefixes=CHECK,LISTED
// RUN: %{cxx} user.cpp -fatomic-wrappers=%t/system/../library -save-temps %{check} --check-prefixes=CHECK,LISTED
// RUN: %{cxx} user.cpp -fatomic-wrappers=libra %{check} --check-prefixes=CHECK,UNLISTED
// RUN: %atomcxx -c errors.cpp -Xclang -verify
// RUN: %atomcxx -c idle.cpp -Xclang -verify
// RUN: not %atomcxx -c idle.cpp -fatomic=inherit:on 2>&1 | grep 'can only be written in a pragma'

//--- system/system.h
#define ADD(p, n) __atomic_fetch_add(p, n, __ATOMIC_RELAXED)
extern int statistics;
template <class T> void add(T *p, int n) { ADD(p, n); }
inline void counted(int &cell) { ADD(&cell, 1); ADD(&statistics, 2); }
inline void conservative(int *p) { [[clang::atomic(remote_memory, no_fine_grained_memory)]] { ADD(p, 3); } }
inline void either(int *p, bool which) { ADD(which ? p : &statistics, 4); }
inline void rounded(char *p) { int *word = (int *)((unsigned long)p & ~3ul); ADD(word, 5); }
inline void opts_out(int *p) {
#pragma clang atomic inherit(off)
  ADD(p, 6);
}
struct Owner { int *data, *count; };
inline void members(Owner &owner, Owner by_value) { Owner copy = owner; ADD(copy.count, 16); ADD(by_value.count, 17); }
inline void integers(int *p, long i) {
  ADD((int *)(i + (long)&statistics), 18);
  ADD((int *)(((long)p & 60) + (long)&statistics), 19);
  ADD((int *)(i * 4 + (unsigned long)p / 4 * 4), 20);
}
inline void computed_goto(int *p, bool which) {
  static void *labels[] = {&&add, &&done};
  goto *labels[which];
add:
  ADD(p, 21);
done:;
}
struct Guard { Guard(int &cell) : old(ADD(&cell, 7)) {} int old; };

//--- library/library.h
inline void library_add(int *p) { add(p, 8); }

//--- user.cpp
#include <system.h>
#include "library.h"

static void defined_later(int *p, int depth);
inline void ordinary(int *p) { add(p, 9); }

struct Counter {
  int count, *elsewhere;
  void bump() {
#pragma clang atomic inherit(on)
    add(&count, 10);
    add(elsewhere, 11);
    {
#pragma clang atomic no_remote_memory(off) skip_unchanged(on)
      add(&count, 12);
    }
  }
};

void caller(int *p, Counter &counter, Owner &owner, bool which, int depth) {
#pragma clang atomic no_remote_memory(on)
  counted(*p);
  // CHECK-DAG: 1: amdgpu.no.remote.memory
  // CHECK-DAG: 2: none
  conservative(p); // CHECK-DAG: 3: amdgpu.no.fine.grained.memory amdgpu.no.remote.memory
  either(p, which); // CHECK-DAG: 4: none
  rounded((char *)p); // CHECK-DAG: 5: amdgpu.no.remote.memory
  opts_out(p); // CHECK-DAG: 6: none
  members(owner, owner);
  // CHECK-DAG: 16: none
  // CHECK-DAG: 17: none
  integers(p, depth);
  // CHECK-DAG: 18: none
  // CHECK-DAG: 19: none
  // CHECK-DAG: 20: amdgpu.no.remote.memory
  computed_goto(p, which); // CHECK-DAG: 21: none
  Guard guard(*p); // CHECK-DAG: 7: amdgpu.no.remote.memory
  library_add(p);
  // LISTED-DAG: 8: amdgpu.no.remote.memory
  // UNLISTED-DAG: 8: none
  ordinary(p); // CHECK-DAG: 9: none
  counter.bump();
  // CHECK-DAG: 10: amdgpu.no.remote.memory
  // CHECK-DAG: 11: none
  // CHECK-DAG: 12: skip.unchanged
  defined_later(p, depth); // CHECK-DAG: 13: amdgpu.no.remote.memory
  [[clang::atomic(remote_memory, no_fine_grained_memory)]] {
    [&] { add(p, 14); }(); // CHECK-DAG: 14: amdgpu.no.fine.grained.memory
  }
}

void attribute_alone(int *p) {
  [[clang::atomic(no_remote_memory)]] { add(p, 15); } // CHECK-DAG: 15: none
}

static void defined_later(int *p, int depth) {
#pragma clang atomic inherit(on)
  if (depth)
    [[clang::musttail]] return defined_later(p + 1, depth - 1);
  add(p, 13);
}

//--- errors.cpp
void inner(bool test) {
  if (test) {
#pragma clang atomic inherit(on) // expected-error {{'inherit' can only appear in a function's outermost block}}
  }
  [] {
#pragma clang atomic inherit(on)
  }();
}

void function_try_block() try {
#pragma clang atomic inherit(on)
} catch (...) {
#pragma clang atomic inherit(on) // expected-error {{outermost block}}
}

//--- idle.cpp
void elsewhere(int *);
void called(int *p) {
#pragma clang atomic no_fine_grained_memory(off) // expected-warning {{'no_fine_grained_memory(off)' reaches no atomic}}
  elsewhere(p);
}
void empty() {
#pragma clang atomic lowering(native) // expected-warning {{'lowering(native)' reaches no atomic}}
}
void permission(int *p) {
#pragma clang atomic no_fine_grained_memory(on) // expected-warning {{'no_fine_grained_memory(on)' reaches no atomic}}
  elsewhere(p);
}
inline void never_compiled(int *p) {
#pragma clang atomic lowering(native)
  elsewhere(p);
}
