// Split locks and sums that depend on their order.

// RUN: atomtool explain %s --format json -- %x86 -O2 | %entries | FileCheck %s
// RUN: not atomtool explain %s --deny split-lock -- %x86 -O2 2>&1 | grep -c "deny split-lock" | grep -x 4
// RUN: %atomcxx %x86 -O2 -c %s -o %t.o -Wno-address-of-packed-member -Xclang -verify

#include <atomic>

using Counter = std::atomic<unsigned long>;

#pragma pack(push, 4)
struct Packed { char name[60]; Counter sent; int more; Counter lost; };
struct Row { Counter hits; int key; };
#pragma pack(pop)
struct Plain { char name[60]; Counter sent; };

alignas(64) Packed packed;

void count(Packed *other, Row *rows, Plain *plain, char *bytes, long at) {
  packed.sent++;
  // CHECK: :[[#@LINE-1]] atomics add i64 native seq_cst system !split-lock in
  packed.lost++;
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 native seq_cst system in
  other->sent++;
  // CHECK-NEXT: :[[#@LINE-1]] atomics add {{.*}} !split-lock
  rows[at].hits++;
  // CHECK-NEXT: :[[#@LINE-1]] atomics add {{.*}} !split-lock
  plain[at].sent++;
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 native seq_cst system in
  ++*reinterpret_cast<Counter *>(bytes + at + 4);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 native seq_cst system in
  ++*reinterpret_cast<Counter *>(bytes - 12);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i64 native seq_cst system in
}

struct __attribute__((packed)) Slot { unsigned long word; };

// Code that asks for something is warned in the compile too.
unsigned long annotated(Slot *slot) {
#pragma clang atomic lowering(native)
  packed.sent++; // expected-warning {{this atomic spans two cache lines}}
  // CHECK-NEXT: :[[#@LINE-1]] atomics add {{.*}} !split-lock
  return __atomic_load_n(&slot->word, 0); // expected-warning {{misaligned}} expected-warning {{it needs a library call}}
  // CHECK-NEXT: :[[#@LINE-1]] accesses load i64 libcall {{.*}} alignas(8)
}

void sums(float *cell) {
  __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE-1]] atomics fadd f32 {{.*}} !order-dependent
  __atomic_fetch_max(cell, 1, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE-1]] atomics fmax f32 cas relaxed system {{(try=.* )?}}in
}
// CHECK-NEXT: no more entries
