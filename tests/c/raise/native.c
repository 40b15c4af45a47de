// lowering(native) is met by a loop that is raised, and an error for an update that stays a loop.

// RUN: %atomcc %gfx90a -ffreestanding -c %s -o %t.o -Xclang -verify
// RUN: %atomcc %gfx90a -ffreestanding -c %s -o %t.o -Xclang -verify -O2

#include <stdatomic.h>

void updates(_Atomic int *a, _Atomic double *d, int old) {
#pragma clang atomic lowering(native) no_fine_grained_memory(on)
  *a += 2;
  *d += 2;
  *a *= 2; // expected-error {{lowering(native) cannot be met: this CAS loop stays a loop: its update}}
  while (old < 5 && !atomic_compare_exchange_weak(a, &old, 5)) {}
  while (old < 5 && !atomic_compare_exchange_weak(a, &old, 6)) {} // expected-error {{without writing}}
}

struct Node { struct Node *next; };

void push(struct Node *_Atomic *top, struct Node *node) {
#pragma clang atomic lowering(native)
  while (!atomic_compare_exchange_weak(top, &node->next, node)) {} // expected-error {{stays a loop}}
}

// A single exchange is a hardware atomic, and so is each of a lock's or a search's.
void no_updates(int *p, int expected, int n) {
#pragma clang atomic lowering(native)
  __atomic_compare_exchange_n(p, &expected, 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  while (!__sync_bool_compare_and_swap(p, 0, 1)) {}
  for (int i = 0; __sync_val_compare_and_swap(&p[i], 0, n) != 0; i++) {}
  for (int i = 0; i < n; i++)
    __sync_val_compare_and_swap(&p[i], p[i], 0);
}
