// combine is suggested where it would gather an update, and following the advice does.

// RUN: atomtool explain %s --format json -- %x86 -O2 -fopenmp | %entries | FileCheck %s
// RUN: atomtool explain %s --format json -- %x86 -O2 -fopenmp -DFOLLOW | %entries \
// RUN:   | grep -c " combined " | grep -x 4

#ifdef FOLLOW
#define PRAGMA(text) _Pragma(#text)
#else
#define PRAGMA(text)
#endif

static inline void add(long *cell) { __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED); }
long next(void);

void direct(double *sum, const double *terms, long count) {
  PRAGMA(clang atomic combine(on))
  for (long i = 0; i < count; i++)
    __atomic_fetch_add(sum, terms[i], __ATOMIC_RELAXED);
  // CHECK: :[[#@LINE-1]] atomics fadd {{.*}} try=combine(on) in
}

void by_helper(long *bins, const int *keys, long count) {
  PRAGMA(clang atomic combine(on) reach(calls))
  for (long i = 0; i < count; i++)
    add(&bins[keys[i]]);
  // CHECK-NEXT: :[[#@LINE-1]] atomics add {{.*}} try=combine(on) reach(calls) in
}

void with_calls(_Atomic long *total, long count) {
  PRAGMA(clang atomic combine(reduction))
  for (long i = 0; i < count; i++)
    *total += next();
  // CHECK-NEXT: :[[#@LINE-1]] atomics add {{.*}} try=combine(reduction) in
}

float shared_sum(const float *terms, int count) {
  float sum = 0;
#pragma omp parallel for
  for (int i = 0; i < count; i++) {
    PRAGMA(clang atomic combine(on))
#pragma omp atomic
    sum += terms[i];
    // CHECK-NEXT: atomics fadd {{.*}} try=combine(on) in shared_sum
  }
  return sum;
}

// Any option needs reach(calls) to get into a helper.
static inline long raise(long *cell, long to) { return __atomic_fetch_max(cell, to, __ATOMIC_RELAXED); }
long highest(long *cell, long to) { return raise(cell, to); }
// CHECK-NEXT: :[[#@LINE-1]] atomics max {{.*}} try=skip_unchanged(on) reach(calls) in

// No loop, a result that is used, and a loop that is another function's.
void no_advice(long *cell, long *tickets, long count) {
  add(cell);
  for (long i = 0; i < count; i++)
    tickets[i] = __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED);
}

long ticks;
static void tick(void) { add(&ticks); }
void ticking(const int *keys, long count) {
  for (long i = 0; i < count; i++)
    if (keys[i])
      tick();
}
// CHECK-NOT: try=
