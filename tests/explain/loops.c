// A loop is judged by its control flow, whatever its values pass through, and lowering(native)
// refuses the loops that explain lists as updates.

// RUN: atomtool explain %s --format json -- %x86 -O2 | %entries | FileCheck %s
// RUN: atomtool explain %s --format json -- %x86 -O0 | %entries | FileCheck %s
// RUN: %atomcc %x86 -O2 -c %s -o %t.o -fatomic=lowering:native -Xclang -verify
// RUN: %atomcc %x86 -O0 -c %s -o %t.o -fatomic=lowering:native -Xclang -verify

// The same holds for IR from another compiler.
// RUN: %clang %x86 -O2 -gline-tables-only -S -emit-llvm %s -o %t.ll
// RUN: not %atomcc %x86 -O2 -c %t.ll -o %t.o -fatomic=lowering:native 2> %t.errors
// RUN: grep -c "error: .* lowering(native) cannot be met: this CAS loop" %t.errors | grep -x 7

unsigned step(const unsigned *);
_Bool same(const unsigned *, const unsigned *);
void visit(int);

unsigned through_memory(unsigned *cell) {
  unsigned old = *cell, assumed;
  do {
    assumed = old;
    old = __sync_val_compare_and_swap(cell, assumed, step(&assumed)); // expected-error {{stays a loop}}
    // CHECK: :[[#@LINE-1]] atomics cmpxchg i32 source-loop
  } while (assumed != old);
  return step(&old);
}

void through_a_call(unsigned *cell) {
  unsigned old = *cell, assumed;
  do {
    assumed = old;
    old = __sync_val_compare_and_swap(cell, assumed, assumed * 3); // expected-error {{stays a loop}}
    // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop
  } while (!same(&assumed, &old));
}

void entered_in_the_middle(unsigned *cell, int skip) {
  unsigned old = *cell;
  if (skip)
    goto attempt;
  for (;;) {
    visit(0);
  attempt:
    if (__atomic_compare_exchange_n(cell, &old, old * 3, 1, 0, 0)) // expected-error {{stays a loop}}
      // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop
      return;
  }
}

static inline _Bool by_assembly(long *cell, long *expected, long desired) {
  _Bool done;
  __asm__ volatile("lock cmpxchgq %3, %1" : "=@ccz"(done), "+m"(*cell), "+a"(*expected) : "r"(desired)); // expected-error {{stays a loop}}
  return done;
}

void around_assembly(long *cell) {
  for (long old = *cell; !by_assembly(cell, &old, old * 3);) {}
  // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i64 source-loop {{.*}} [by_assembly] | {{.*}} inline assembly
}

void in_another_loop(unsigned *cells, int count) {
  for (int i = 0; i < count; i++) {
    unsigned old = cells[i];
    while (!__atomic_compare_exchange_n(&cells[i], &old, old * 3, 1, 0, 0)) {} // expected-error {{stays a loop}}
    // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop
  }
}

void goes_on_after_success(unsigned *cell) {
  for (;;) {
    unsigned old = __atomic_load_n(cell, __ATOMIC_RELAXED);
    // CHECK-NEXT: :[[#@LINE-1]] accesses load
    if (__sync_bool_compare_and_swap(cell, old, old * 3) && step(0)) // expected-error {{stays a loop}}
      // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop
      return;
  }
}

void reads_again(int *cell, int most) {
  for (int old; (old = *(volatile int *)cell) < most;)
    __sync_val_compare_and_swap(cell, old, most); // expected-error {{stays a loop}}
  // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop
}

// A lock is a loop, but no update.
void lock(int *cell) {
  while (!__sync_bool_compare_and_swap(cell, 0, 1)) {}
  // CHECK-NEXT: :[[#@LINE-1]] atomics cmpxchg i32 source-loop {{.*}} waits or searches
}

// These hold an exchange, and never try it again.
int breadth_first(int *parent, const int *next, int *queue) {
  int tail = 1;
  for (int head = 0; head < tail; head++)
    if (__sync_bool_compare_and_swap(&parent[next[queue[head]]], -1, head))
      // CHECK-NEXT: :[[#@LINE-1]] accesses cmpxchg i32 native
      queue[tail++] = next[queue[head]];
  return tail;
}

_Bool take_all(int *locks, int count) {
  for (int i = 0; i < count; i++)
    if (!__sync_bool_compare_and_swap(&locks[i], 0, 1))
      // CHECK-NEXT: :[[#@LINE-1]] accesses cmpxchg i32 native
      return 0;
  return 1;
}

int count_up(int *cell, int count) {
  int i = 0;
  while (i < count && __sync_bool_compare_and_swap(cell, i, i + 1))
    // CHECK-NEXT: :[[#@LINE-1]] accesses cmpxchg i32 native
    i++;
  return i;
}

void in_doubt(unsigned *cells, unsigned key) {
  unsigned found;
  do
    found = __sync_val_compare_and_swap(cells++, 0, key); // expected-warning {{lowering(native) is not checked}}
    // CHECK-NEXT: :[[#@LINE-1]] accesses cmpxchg
    // CHECK-NEXT: :[[#@LINE-2]] unread {{.*}} by way of memory or a call
  while (!same(&found, 0));
}
// CHECK-NEXT: no more entries
