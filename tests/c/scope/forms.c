// Every way that C writes an atomic update, among them those that Clang's attribute misses.

// RUN: %atomcc %x86 -ffreestanding -fopenmp -w -Xclang -disable-O0-optnone -S -emit-llvm %s -o - | opt -S -passes='infer-address-spaces,sroa' | %tags > %t
// RUN: FileCheck %s --match-full-lines -DTAGS=no.remote.memory < %t
// RUN: %atomcc %gfx90a -ffreestanding -fopenmp -w -Xclang -disable-O0-optnone -S -emit-llvm %s -o - | opt -S -passes='infer-address-spaces,sroa' | %tags > %t
// RUN: FileCheck %s --match-full-lines -DTAGS=amdgpu.no.remote.memory < %t

#include <stdatomic.h>

void forms(int *p, _Atomic int *a, atomic_flag *flag, int order, int *_Atomic *pointer) {
#pragma clang atomic no_remote_memory(on) no_fine_grained_memory(off)
  __atomic_fetch_add(p, __LINE__, __ATOMIC_RELAXED); // CHECK: [[@LINE]]: [[TAGS]]
  __atomic_nand_fetch(p, __LINE__, __ATOMIC_ACQ_REL); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  __atomic_exchange_n(p, __LINE__, __ATOMIC_RELAXED); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  __sync_fetch_and_or(p, __LINE__); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  __sync_sub_and_fetch(p, __LINE__); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  __sync_lock_test_and_set(p, __LINE__); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  __c11_atomic_fetch_max(a, __LINE__, __ATOMIC_RELAXED); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  atomic_fetch_xor(a, __LINE__); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  __scoped_atomic_fetch_min(p, __LINE__, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE); // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  *a += __LINE__; // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  *a &= __LINE__; // CHECK-NEXT: [[@LINE]]: [[TAGS]]
  *p = ++*a; // CHECK-NEXT: 1: [[TAGS]]
  (*a)--; // CHECK-NEXT: 1: [[TAGS]]
  atomic_flag_test_and_set(flag); // CHECK-NEXT: 1: [[TAGS]]
#pragma omp atomic
  *p += __LINE__; // CHECK-NEXT: [[@LINE]]: [[TAGS]]

  // An ordering that is not a constant becomes a switch over five atomics.
  __atomic_fetch_add(p, 7, order); // CHECK-COUNT-5: 7: [[TAGS]]
}
