// Streaming stores are weakly ordered, so an sfence stands before whatever could publish them.
// DEFINE: %{fenced} = -S %s -o - | %python %root/tests/ir/hints/Inputs/fenced.py | FileCheck %s
// RUN: %atomcc %x86 -O0 %{fenced}
// RUN: %atomcc %x86 -O2 %{fenced}
// RUN: %atomcc %x86 -O3 -march=x86-64-v4 -fexceptions %{fenced}
// RUN: %atomcc %x86 -O2 -S %s -o - | FileCheck %s --check-prefix=VECTOR
// RUN: %python %root/tests/ir/hints/Inputs/costs_nothing.py %atomcc %s %x86

extern int flag;
extern volatile int device_flag;
void unlock(void);

#define FILL(to, n)                                                                                \
  for (long i = 0; i < n; i++)                                                                     \
  to[i] = 3.0f * (int)i

// CHECK: returns streams{{$}}
// VECTOR-LABEL: returns:
// VECTOR: mulps
// VECTOR: movntps
void returns(float *to, long n) {
#pragma clang cache_hint store(to) reuse(none)
  FILL(to, n);
}

// CHECK: releases streams{{$}}
void releases(float *to, long n) {
#pragma clang cache_hint store(to) reuse(none)
  FILL(to, n);
  __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
  FILL(to, n);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  FILL(to, n);
  __atomic_fetch_add(&flag, 1, __ATOMIC_RELAXED);
  FILL(to, n);
  device_flag = 1;
}

// CHECK: unlocks streams{{$}}
void unlocks(float *to, long n) {
#pragma clang cache_hint store(to) reuse(none)
  FILL(to, n);
  unlock();
}

// CHECK: leaves_early streams{{$}}
int leaves_early(int *to, const int *from, long n) {
#pragma clang cache_hint store(to) reuse(none)
  for (long i = 0; i < n; i++) {
    to[i] = from[i];
    switch (from[i]) {
    case 1:
    case 70:
      return 1;
    case 900:
      unlock();
    }
  }
  return 0;
}

// CHECK: calls_in_a_later_loop streams{{$}}
void calls_in_a_later_loop(float *to, long n, long rounds) {
#pragma clang cache_hint store(to) reuse(none)
  while (rounds--) {
    FILL(to, n);
    for (long i = 0; i < n; i++)
      unlock();
  }
}

// CHECK: copies streams{{$}}
// VECTOR-LABEL: copies:
// VECTOR: movntps
void copies(long *restrict to, const long *restrict from, long n) {
#pragma clang cache_hint store(to) reuse(none)
  for (long i = 0; i < n; i++)
    to[i] = from[i];
}

int next(int *to, int value);

// CHECK: tail_calls streams{{$}}
int tail_calls(int *to, int value) {
#pragma clang cache_hint store(to) reuse(none)
  *to = value;
  __attribute__((musttail)) return next(to, value);
}

// CHECK: ordered_stores plain{{$}}
void ordered_stores(int *a, volatile int *b) {
#pragma clang cache_hint store(a, b) reuse(none)
  __atomic_store_n(a, 1, __ATOMIC_RELEASE);
  *b = 1;
}

// CHECK: in_a_segment plain{{$}}
void in_a_segment(float __seg_gs *to, long n) {
#pragma clang cache_hint store(to) reuse(none)
  FILL(to, n);
}
