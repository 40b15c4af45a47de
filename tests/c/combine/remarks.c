// What each update's remark says: how it is gathered, or what stopped that.

// RUN: %atomcc %x86 -O2 -c %s -o %t.o -Rpass=atomcc -fverify-intermediate-code \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=remark
// RUN: %atomcc %x86 -O0 -c %s -o %t.o -Rpass=atomcc 2>&1 | FileCheck %s --check-prefix=O0
// RUN: %atomcc %x86 -Os -c %s -o %t.o -Rpass=atomcc 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: not %atomcc -fatomic=combine:on -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=FLAG

// O0: is not combined: the function is not optimised
// O0-NOT: remark: {{.*}} is combined
// SMALL: is combined: gathered in a register
// SMALL: a private array is too much code where it is cold, or under -Os
// FLAG: error: {{.*}}combine{{.*}}pragma

#define COMBINE _Pragma("clang atomic combine(on)")
#define EACH for (long i = 0; i < n; i++)
#define RARELY if (__builtin_expect(x[i] == 7, 0))
#define RELAXED __ATOMIC_RELAXED
#define ADD(p, v) __atomic_fetch_add(p, v, RELAXED)
#define LOOP(name) void name(int *p, int *q, int *x, long n)

void opaque(void);
int pure(int) __attribute__((pure));
float sinf(float);
int setjmp(void *) __attribute__((returns_twice));
int a, b, bins[256], others[256];

LOOP(forms) { COMBINE
  EACH ADD(p, x[i]); // expected-remark {{atomic add i32 is combined: gathered in a register, and applied when the loop ends}}
  EACH ADD(p + x[i], 1); // expected-remark {{is combined: gathered in a private array}}
}

LOOP(harmless) { COMBINE
  EACH {
    q[i] = pure(x[i]) + sinf(i);
    __atomic_store_n(&b, 1, RELAXED);
    ADD(&a, x[i]); // expected-remark-re {{is combined: gathered in a register, and applied when the loop ends; the loop is at remarks.c:34{{$}}}}
  }
}

LOOP(unsuited) { COMBINE
  EACH __atomic_fetch_add(p, 1, __ATOMIC_RELEASE); // expected-remark {{is not combined: it is not relaxed}}
  EACH ADD((volatile int *)p, 1); // expected-remark {{is not combined: it is volatile}}
  EACH x[i] = ADD(p, 1); // expected-remark {{is not combined: its result is used}}
  EACH __atomic_fetch_nand(p, x[i], RELAXED); // expected-remark {{is not combined: the order of such operations matters}}
}

void strict(float *p, long n) {
#pragma STDC FENV_ACCESS ON
  COMBINE
  EACH ADD(p, 0.1f); // expected-remark {{is not combined: the function may read the floating-point environment}}
}

LOOP(interrupted) { COMBINE
  EACH { ADD(p, 1); opaque(); } // expected-remark {{is not combined: it would be applied about as often as it is made, before a call to 'opaque'}}
  EACH { ADD(p, 1); __atomic_signal_fence(__ATOMIC_RELEASE); } // expected-remark {{as it is made, before a fence}}
  EACH { ADD(p, 1); __atomic_store_n(&a, 1, __ATOMIC_RELEASE); } // expected-remark {{as it is made, before an atomic that is not relaxed}}
  EACH { ADD(p, 1); *(volatile int *)q = 1; } // expected-remark {{as it is made, before a volatile access}}
  EACH { ADD(p, 1); __asm__ volatile("" ::: "memory"); } // expected-remark {{as it is made, before a call,}}
  EACH { ADD(p, 1); x[i] = *p; } // expected-remark {{as it is made, before a plain access to the same object}}
  EACH { ADD(p, 1); RARELY opaque(); } // expected-remark {{is combined: gathered in a register, and applied when the loop ends, and before a call to 'opaque'}}
}

LOOP(waits) { COMBINE
  while (!__atomic_load_n(&a, RELAXED))
    EACH ADD(p, 1); // expected-remark {{is combined: gathered in a register}}
  while (!__atomic_load_n(&a, RELAXED))
    ADD(p, 1); // expected-remark {{is not combined: the loop may wait for another thread}}
  EACH {
    ADD(p, 1); // expected-remark {{is not combined: the loop may wait for another thread}}
    RARELY if (__atomic_load_n(&a, __ATOMIC_ACQUIRE)) break;
  }
  for (;;)
    ADD(p, 1); // expected-remark {{is not combined: the loop has no way out}}
}

LOOP(overlap) { COMBINE
  EACH {
    ADD(p, 1); // expected-remark {{before another kind of atomic that may overlap it}}
    __atomic_fetch_or(q, x[i], RELAXED); // expected-remark {{before another kind of atomic that may overlap it}}
  }
  EACH {
    ADD(p, 1); // expected-remark {{before another kind of atomic that may overlap it}}
    ADD((short *)q, 1); // expected-remark {{before another kind of atomic that may overlap it}}
  }
  // Apart on each trip, but not from one trip to the next.
  EACH {
    ADD(p + x[i], 1); // expected-remark {{before another kind of atomic that may overlap it}}
    __atomic_fetch_or(p + x[i] + 1, 2, RELAXED); // expected-remark {{before another kind of atomic that may overlap it}}
  }
  EACH {
    ADD(p, x[i]); // expected-remark {{is combined}}
    __atomic_fetch_sub(q, 1, RELAXED); // expected-remark {{is combined}}
  }
}

void apart(double *restrict sum, long *restrict count, double *x, long n) { COMBINE
  EACH {
    ADD(sum, x[i]); // expected-remark {{is combined}}
    ADD(count, 1); // expected-remark {{is combined}}
  }
}

LOOP(tables) { COMBINE
  for (int i = 0; i < 200; i++)
    ADD(p + x[i], 1); // expected-remark {{its address changes in the loop, and the loop is too short for a private array}}
  static long wide[256];
  EACH {
    ADD(bins + (x[i] & 255), 1); // expected-remark {{is combined}}
    __atomic_fetch_or(others + (x[i] & 255), i, RELAXED); // expected-remark {{is combined}}
    ADD(wide + (x[i] & 255), 1); // expected-remark {{is combined}}
  }
}

LOOP(recursive) { COMBINE
  EACH ADD(p + x[i], 1); // expected-remark {{is combined}}
  if (n > 1)
    recursive(p, q, x, n / 2);
  opaque();
}

LOOP(irregular) { COMBINE
  EACH {
    ADD(p, 1); // expected-remark {{is not combined: the loop has a jump into it, a computed jump, setjmp}}
    RARELY setjmp(q);
  }
}
