// Loads, stores, fences, lone compare-exchanges and calls to the atomic library are listed.

// RUN: atomtool explain %s --format json -- %x86 -O2 -w | %entries | FileCheck %s
// RUN: atomtool explain %s --format json -- %x86 -O0 -w | %entries | FileCheck %s

struct Big { long word[4]; };

int accesses(int *cell, int value) {
  __atomic_store_n(cell, value, __ATOMIC_SEQ_CST);
  // CHECK: :[[#@LINE-1]] accesses store i32 native seq_cst system in accesses [] | {{.*}}xchg
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  // CHECK-NEXT: :[[#@LINE-1]] accesses fence native seq_cst system
  __sync_bool_compare_and_swap(cell, 0, 1);
  // CHECK-NEXT: :[[#@LINE-1]] accesses cmpxchg i32 native seq_cst
  return __atomic_load_n(cell, __ATOMIC_ACQUIRE);
  // CHECK-NEXT: :[[#@LINE-1]] accesses load i32 native acquire
}

void calls(struct Big *cell, struct Big *value, __int128 *pair, __int128 *to) {
  __atomic_load(cell, value, __ATOMIC_ACQUIRE);
  // CHECK-NEXT: :[[#@LINE-1]] accesses load huge libcall acquire
  __atomic_exchange(cell, value, value, __ATOMIC_RELEASE);
  // CHECK-NEXT: :[[#@LINE-1]] atomics xchg huge libcall release
  *to = __atomic_load_n(pair, __ATOMIC_RELAXED);
  // CHECK-NEXT: :[[#@LINE-1]] accesses load i128 libcall relaxed {{.*}} -mcx16 would inline it
}

// Clang writes one atomic for each ordering. There is one entry, and it names none.
void any_ordering(int *cell, int ordering) {
  __atomic_fetch_add(cell, 1, ordering);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i32 native system in
}

void assembly(int *cell, long *wide) {
  __asm__ volatile("lock; addl $1, %0" : "+m"(*cell));
  // CHECK-NEXT: :[[#@LINE-1]] atomics add i32 native seq_cst {{.*}} | it is inline assembly
  __asm__ volatile("1: movq %0, %%rax; leaq (%%rax,%%rax), %%rdx; lock cmpxchgq %%rdx, %0; jne 1b"
                   : "+m"(*wide) : : "rax", "rdx");
  // CHECK-NEXT: :[[#@LINE-2]] atomics cmpxchg i64 source-loop {{.*}} inline assembly
  __asm__ volatile(".byte 0xf0, 0xff, 0x07" : : "D"(cell) : "memory");
  // CHECK-NEXT: :[[#@LINE-1]] unread in assembly [] | {{.*}} spells instructions as bytes
  __asm__ volatile("pause");
  __builtin_ia32_mfence();
  // CHECK-NEXT: :[[#@LINE-1]] accesses fence native seq_cst {{.*}} | it is a builtin of the target
}
// CHECK-NEXT: no more entries
