// A remark names the loop that was chosen, claims no saving where there is none, and a refusal
// names what would work.

// RUN: %atomcxx %x86 -O2 -fopenmp -c %s -o %t.o -Rpass=atomcc -fverify-intermediate-code \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=remark,note

#include "Inputs/gate.h"

#define ON _Pragma("clang atomic combine(on)")
#define REDUCTION _Pragma("clang atomic combine(reduction)")
#define EACH for (long i = 0; i < n; i++)
#define ADD(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)
#define LOOP(name) void name(int *p, int *q, int *x, long n)

void opaque();

LOOP(which_loop) { ON
  EACH {
    ADD(q, 1); // expected-remark {{is not combined}}
    for (long j = 0; j < n; j++)
      __atomic_fetch_or(p + x[j], i, __ATOMIC_RELAXED); // expected-remark {{the loop is at remarks.cpp:20}}
  }
}

LOOP(whole_nest) { REDUCTION
  EACH {
    ADD(q, 1); // expected-remark {{the loop is at remarks.cpp:26}}
    for (long j = 0; j < n; j++)
      __atomic_fetch_or(p + x[j], i, __ATOMIC_RELAXED); // expected-remark {{the loop is at remarks.cpp:26}}
  }
}

LOOP(nothing_to_save) { REDUCTION
  EACH ADD(p + i, x[i]); // expected-remark {{is not combined: each iteration updates another cell, so no atomic can be saved}}
#pragma omp parallel for schedule(dynamic, 64)
  EACH ADD(p + 2 * i, x[i]); // expected-remark {{is not combined: each iteration updates another cell}}
  EACH ADD(p + i, x[i]), ADD(p + i + 1, x[i]); // expected-remark 2 {{is combined}}
  EACH for (long j = 0; j < n; j++) ADD(p + j, x[i]); // expected-remark {{is combined}}
  EACH for (long j = 0; j < n; j++) ADD(p + i, x[j]); // expected-remark {{is combined: gathered in a register}}
}

LOOP(cures) { ON
  EACH __sync_fetch_and_add(p, 1); // expected-remark {{it is not relaxed; write 'combine(reduction)', or add 'ordering(relaxed)'}}
  EACH ADD(p, 1), opaque(); // expected-remark-re {{before a call to 'opaque()', {{.*}}; write 'combine(reduction)'}}
  while (!__atomic_load_n(q, __ATOMIC_RELAXED))
    ADD(p, 1); // expected-remark {{may wait for another thread; write 'combine(reduction)'}}
  {
#pragma clang atomic ordering(relaxed)
    EACH __sync_fetch_and_add(p, 1); // expected-remark {{is combined}}
  }
}

LOOP(no_loop) { REDUCTION
  ADD(p, 1); // expected-remark {{move the pragma out to the loop or the library's call, with 'reach(calls)'}}
}

__attribute__((noinline)) static void helper(int *p) {
  ADD(p, 1);
}
LOOP(apart) {
#pragma clang atomic combine(on) reach(calls)
  EACH helper(p); // expected-remark {{its function is not inlined in the loop that calls it; 'combine(reduction)' inlines it}}
}

static void recursive(int *p, int *x, int at) {
  if (x[at]) {
    recursive(p, x, x[at]);
    ADD(p, 1);
    opaque();
  }
}
LOOP(walks) {
#pragma clang atomic combine(reduction) reach(calls)
  EACH recursive(p, x, i); // expected-remark {{its function is not inlined in the loop that calls it; it is recursive}}
}

void each(long n, void (*)(int *));
LOOP(hidden_loop) { REDUCTION
  each(n, [](int *p) { ADD(p, 1); }); // expected-remark 1+ {{is not combined: no loop that calls its lambda is in sight}}
}

LOOP(safeguards) { REDUCTION
  EACH ADD(p, 1), x[i] = ADD(q, 1); // expected-remark {{before an update whose result is used, which may be on the same cell}}
  // expected-remark@-1 {{its result is used}}
  EACH {
    ADD(p, 1); // expected-remark {{before a barrier}}
#pragma omp barrier
  }
}

static void add_by_hand(int *p) {
  for (int old = *p; !__atomic_compare_exchange_n(p, &old, old + 1, 1, 0, 0);) {} // expected-remark {{is combined}}
}
__attribute__((noinline)) int next(int *p) { return ADD(p, 1); } // expected-remark {{is combined}}
LOOP(unreached_helpers) { REDUCTION
  EACH ADD(p, 1), add_by_hand(q); // expected-remark {{before a compare-and-exchange, which may be on the same cell; add 'reach(calls)'}}
  EACH ADD(p, 1), next(q); // expected-remark {{before a call to 'next(int*)', whose update may read the same cell; add 'reach(calls)'}}
#pragma omp task untied
  EACH {
    ADD(p, 1); // expected-remark 1+ {{an untied task is cut in two wherever it may be suspended, which breaks up its loop; remove 'untied'}}
#pragma omp taskyield
  }
}
LOOP(reached_helpers) {
#pragma clang atomic combine(reduction) reach(calls)
  EACH ADD(p, 1), add_by_hand(q); // expected-remark {{is combined}}
  EACH ADD(p, 1), next(q); // expected-remark {{is combined}}
}

int *allocate();
LOOP(own_object) { REDUCTION
  EACH ADD(allocate(), 1); // expected-remark {{the loop may create or free the object that it updates}}
}

int only_loads(int *p) {
#pragma clang atomic ordering(relaxed) // expected-warning {{'ordering(relaxed)' reaches no atomic}}
  return __atomic_load_n(p, __ATOMIC_ACQUIRE);
}

void only_synchronises(Gate &gate) {
#pragma clang atomic ordering(relaxed) // expected-warning {{reaches no atomic: it misses one that is a library's own synchronisation}}
  gate.open();
}
