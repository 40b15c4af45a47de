// An atomic is listed at each of the user's calls, with the functions between.

// RUN: split-file %s %t
// DEFINE: %{explain} = atomtool explain %t/main.cpp --format json -- %x86 -I %t/lib -fopenmp
// RUN: %{explain} -O2 | %entries | FileCheck %t/main.cpp
// RUN: %{explain} -O0 | %entries | FileCheck %t/main.cpp
// RUN: %{explain} -O2 -fatomic-wrappers=%t/lib | %entries | FileCheck %t/main.cpp
// RUN: %{explain} -O2 -g -fatomic=no_remote_memory:on | %entries | FileCheck %t/main.cpp

//--- lib/library.h
namespace library {
template <class T> bool exchange(T *cell, T &seen, T value) {
  return __atomic_compare_exchange_n(cell, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
template <class T> void multiply(T *cell, T by) {
  for (T seen = *cell; !exchange(cell, seen, T(seen * by));) {}
}
template <class T> struct View {
  T *data;
  void add(int at) const { __atomic_fetch_add(&data[at], 1, __ATOMIC_RELAXED); }
};
template <class Body> void each(int count, Body body) {
  for (int i = 0; i < count; i++)
    body(i);
}
} // namespace library

//--- main.cpp
#include <library.h>

static inline void add(long *cell) { __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED); }
void once(long *cell) { add(cell); }
// CHECK: main.cpp:[[#@LINE-1]] atomics add i64 {{.*}} in once(long*) [add(long*)]
void again(long *cell) { add(cell + 1); }
// CHECK-NEXT: :[[#@LINE-1]] atomics add i64 {{.*}} in again(long*) [add(long*)]

void instances(library::View<int> narrow, library::View<long> wide, int *cell, int seen) {
  narrow.add(1);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i32 {{.*}} [library::View<int>::add(int) const]
  wide.add(1);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 {{.*}} [library::View<long>::add(int) const]
  library::multiply(cell, 3);
  // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop {{.*}} [void library::multiply<int>(int*, int) > bool library::exchange<int>(
  library::exchange(cell, seen, 1);
  // CHECK-NEXT: :[[#@LINE-1]] accesses cmpxchg i32 native {{.*}} [bool library::exchange<int>(
}

// A lambda, a function with a loop, and one that picks its own cell are the user's.
void in_lambda(library::View<int> view, int count) {
  library::each(count, [=](int i) {
    view.add(i);
    // CHECK-NEXT: :[[#@LINE-1]] atomics add i32 {{.*}} in in_lambda({{.*}}::operator()(int) const [library::View
  });
}

static inline void all(long *cells, int count) {
  for (int i = 0; i < count; i++)
    add(&cells[i]);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 {{.*}} in all(long*, int) [add(long*)]
}

long ticks;
static inline void tick() { add(&ticks); }
// CHECK-NEXT: :[[#@LINE-1]] atomics add i64 {{.*}} in tick() [add(long*)]

void caller(long *cells, int count) {
  all(cells, count);
  tick();
}

// Where nothing calls a helper, the entry is the outermost one's.
template <int N> void count(long *cell) { add(cell + N); }
// CHECK-NEXT: :[[#@LINE-1]] atomics add i64 {{.*}} in void count<1>(long*) [add(long*)]
// CHECK-NEXT: :[[#@LINE-2]] atomics add i64 {{.*}} in void count<2>(long*) [add(long*)]
template void count<1>(long *);
template void count<2>(long *);

void regions(long *cell) {
#pragma omp parallel
  {
    add(cell);
    // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 {{.*}} in regions(long*) [add(long*)]
#pragma omp task
    add(cell);
    // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 {{.*}} in regions(long*) [add(long*)]
  }
}
// CHECK-NEXT: no more entries
