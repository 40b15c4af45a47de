// What one thread can do to break a promise of `combine`, and what only looks like it.

// DEFINE: %{build} = %atomcc -Wall -Werror -fatomic-check -fverify-intermediate-code %s -o %t -lm
// RUN: %{build} -O0 && %expect %s -- %t
// RUN: %{build} -O2 && %expect %s -- %t
// RUN: %{build} -O1 -static -fuse-ld=lld --target=aarch64-linux-gnu && %expect %s -- qemu-aarch64 %t
// RUN: %{build} -O1 -static -fuse-ld=lld --target=riscv64-linux-gnu && %expect %s -- qemu-riscv64 %t

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADD(cell, value) __atomic_fetch_add(cell, value, __ATOMIC_RELAXED)
#define EACH(i) for (int i = 0; i < 8; i++)

long cells[64], copy[64], sink;
long *volatile hidden = cells;
double real;

static long peek(const long *cell) { return *cell; } // breaks helper
static long bump(long *cell) { return ADD(cell, 1); }
static void bump_quietly(long *cell) { ADD(cell, 1); }

static long count_locally(void) {
  long own = 0;
  bump_quietly(&own);
  long *heap = calloc(2, sizeof *heap);
  bump_quietly(heap + 1);
  own += heap[1];
  free(heap);
  return own;
}

static long arena[8];
static long *arena_alloc(size_t bytes) { return memset(arena, 0, bytes); }

__attribute__((noinline)) static long peek_apart(long *cell) { return *cell; } // breaks apart
__attribute__((noinline)) static void reset_apart(long *cell) { sink += *cell, *cell = 0; }
__attribute__((disable_sanitizer_instrumentation)) static long peek_unseen(long *cell) { return *cell; }

static void retry(double *cell) {
  double old, new;
  __atomic_load(cell, &old, __ATOMIC_RELAXED);
  do
    new = old + 1;
  while (!__atomic_compare_exchange(cell, &old, &new, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

static void retry_with_volatiles(long *cell) {
  volatile long old, new;
  do
    old = *cell, new = old + 1;
  while (!__sync_bool_compare_and_swap(cell, old, new));
}

static void broken(long *a, long *b) {
  {
#pragma clang atomic combine(on) // promise write
    EACH(i) {
      ADD(&a[i], 1);
      ((char *)&b[i])[7] = 0; // breaks write
    }
  }
  {
#pragma clang atomic combine(on) // promise helper
    EACH(i) {
      ADD(a, 1);
      sink += (long)sqrt(i) + peek(b);
    }
  }
  {
#pragma clang atomic combine(on) // promise apart
    EACH(i) {
      ADD(a, 1);
      sink += peek_apart(b);
    }
  }
  {
#pragma clang atomic combine(on) // promise copy
    EACH(i) {
      ADD(&a[40], 1);
      memcpy(copy, b, sizeof copy); // breaks copy
    }
  }
  {
#pragma clang atomic combine(on) // promise rounds
    EACH(round) {
      memset(b, 0, 64); // breaks rounds
      EACH(i) ADD(&a[i], 1);
    }
  }
  {
#pragma clang atomic combine(reduction) // promise load
    EACH(i) {
      __sync_fetch_and_add(a, 1);
      getpid();
      sink += __atomic_load_n(b, __ATOMIC_ACQUIRE); // breaks load
    }
  }
  {
#pragma clang atomic combine(reduction) // promise kinds
    EACH(i) {
      ADD(a, 1);
      __atomic_fetch_or(b, 1, __ATOMIC_RELAXED); // breaks kinds
    }
  }
  {
#pragma clang atomic combine(reduction) // promise widths
    EACH(i) {
      ADD(a, 1);
      ADD((int *)b + 1, 1); // breaks widths
    }
  }
  {
#pragma clang atomic combine(reduction) reach(calls) // promise dropped
    EACH(i) {
      bump(a);
      sink += *b; // breaks dropped
    }
  }
  {
#pragma clang atomic combine(reduction) reach(calls) // promise raised
    EACH(i) {
      retry(&real);
      sink += real; // breaks raised
    }
  }
  long *heap = calloc(100, sizeof *heap);
  {
#pragma clang atomic combine(reduction) // promise alive
    EACH(i) {
      if (i < 4)
        ADD(&heap[90], 1);
      if (i == 4)
        free(heap); // breaks alive
    }
  }
  EACH(round) {
    long own[2] = {0};
    {
#pragma clang atomic combine(reduction) // promise local
      EACH(i) {
        ADD(&own[1], 1);
        sink += own[i % 2]; // breaks local
      }
    }
  }
}

static void kept(long *a, long *b) {
  {
#pragma clang atomic combine(on)
    EACH(i) {
      ADD((int *)&a[i], 1);
      sink += ((int *)&b[i])[1];
      memcpy(copy, b, 0);
    }
    sink += b[0];
    // Each of these finds the updates applied.
    EACH(i) {
      ADD(a, 1);
      sink += __atomic_load_n(b, __ATOMIC_RELAXED);
      ADD(a, 1);
      getpid();
      sink += *b;
      ADD(a, 1);
      reset_apart(b);
      ADD(a, 1);
      atomic_thread_fence(memory_order_seq_cst);
      sink += *b;
      ADD(a, 1);
      sink += *(volatile long *)b;
      ADD(a, 1);
      __atomic_fetch_xor(b, 1, __ATOMIC_RELAXED);
      __atomic_store_n(b, 1, __ATOMIC_RELAXED);
    }
    // These are never pending.
    EACH(i) {
      __sync_fetch_and_add(a, 1);
      sink += ADD(a, 1) + *b;
    }
  }
  EACH(round) {
    {
#pragma clang atomic combine(reduction)
      EACH(i) {
        ADD(a, 1);
        __atomic_fetch_sub(b, 2, __ATOMIC_SEQ_CST);
        bump(b);
        retry_with_volatiles(b);
        sink += ADD(b, 1); // The safeguard applies what is pending.
        ADD(&real, 1);
        retry(&real);
        if (i == round)
          break;
      }
    }
    sink += *b + real;
  }
  {
#pragma clang atomic combine(reduction)
    for (long i = 0; i < 8; i++) {
      // This load stays when the loop is raised, since that writes on a tie.
      long old = cells[50];
      while (old <= i && !__atomic_compare_exchange_n(&cells[50], &old, i, 1, 0, 0))
        ;
    }
  }
  {
#pragma clang atomic combine(reduction) reach(calls)
    EACH(i) {
      long own = 0;
      bump_quietly(&own);
      long *pooled = arena_alloc(16);
      bump_quietly(&pooled[1]);
      bump_quietly(a);
      sink += pooled[1] + peek_unseen(b);
      char *text = strdup("letters");
      ADD(text, 1);
      sink += own + count_locally() + *text;
      free(text);
    }
  }
}

int main(void) {
  kept(cells, hidden);
  broken(cells, hidden);
  kept(cells, hidden);
}
