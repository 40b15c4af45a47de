// `combine` covers a loop that is written in the block, or whose body the block is, and no other.

// DEFINE: %{check} = %atomcxx -std=c++20 -O2 -c %s -o %t.o -fverify-intermediate-code \
// DEFINE:   -Rpass=atomcc -Xclang -verify -Xclang -verify-ignore-unexpected=remark
// RUN: %{check} -fopenmp
// RUN: %{check} -fopenmp-simd -g

#define COMBINE _Pragma("clang atomic combine(on)")
#define EACH for (long i = 0; i < n; i++)
#define ADD(p, v) __atomic_fetch_add(p, v, __ATOMIC_RELAXED)

void bodies(int *p, int *x, long n, int (&array)[1000]) {
  EACH { COMBINE ADD(p, x[i]); } // expected-remark {{is combined}}
  while (*x++) { COMBINE ADD(p, *x); } // expected-remark {{is combined}}
  do [[likely]] { COMBINE ADD(p, *x); } while (*x++); // expected-remark {{is combined}}
  for (int it : array) { COMBINE ADD(p, it); } // expected-remark {{is combined}}
#pragma unroll 2
  EACH { COMBINE ADD(p, x[i]); } // expected-remark {{is combined}}
  EACH if (x[i]) { COMBINE ADD(p, 1); } // expected-remark {{is not combined: it is in no loop that is written in its block}}
}

template <class T> void generic(T *p, T *x, long n) {
  COMBINE
  EACH ADD(p, x[i]); // expected-remark 2 {{is combined}}
}
template void generic(int *, int *, long);
template void generic(float *, float *, long);

static void once(int *p) {
  COMBINE
  ADD(p, 1); // expected-remark {{is not combined: it is in no loop that is written in its block}}
}

static void unrolled(int *p) {
  COMBINE
  for (int i = 0; i < 2; i++)
    ADD(p, i + 1); // expected-remark {{is not combined: the optimiser has left no loop around it}}
}

void callers(int *p, int *q, long n) {
  EACH once(p);
  EACH unrolled(p), q[i] = *q;
  {
    COMBINE // expected-warning {{'combine(on)' reaches no atomic: it misses one in a function that is no wrapper}}
    EACH unrolled(p); // expected-note {{this call leads to the atomic}} expected-note@-8 {{the atomic is here}}
  }
}

template <class F> void each(long n, F f) { EACH f(i); }

void lambdas(int *p, int *x, long n) {
  COMBINE
  EACH each(n, [=](long j) { ADD(p, x[j]); }); // expected-remark {{is not combined: it is in no loop}}
  [=] { EACH ADD(p, x[i]); }(); // expected-remark {{is combined}}
}

void jumps(int *p, int *x, long n) {
  COMBINE
  EACH {
    if (x[i] < 0)
      goto next;
    ADD(p, 1); // expected-remark {{is combined}}
  next:;
  }
  goto inside;
  while (*x > 9) {
  inside:
    ADD(p, *x++); // expected-remark {{is not combined: it is in no loop}}
  }
}

void assembly(int *p, int *x) {
  COMBINE
  asm goto("" :::: inside);
  while (*x > 9) {
  inside:
    ADD(p, *x++); // expected-remark {{is not combined: it is in no loop}}
  }
}

void openmp(double *p, double *x, long n) {
#pragma omp parallel for
  EACH { COMBINE ADD(p, x[i]); } // expected-remark {{is combined}}
#pragma omp simd
  EACH { COMBINE ADD(p, x[i]); } // expected-remark {{is combined}}
#pragma omp parallel
  {
    COMBINE
#pragma omp for collapse(2) schedule(dynamic, 100)
    EACH for (long j = 0; j < n; j++)
      ADD(p, x[i * n + j]); // expected-remark 1+ {{is combined}}
  }
#ifdef _OPENMP
  {
    COMBINE
#pragma omp tile sizes(64)
    EACH { ADD(p, x[i]); } // expected-remark 1+ {{is not combined: it is in no loop}}
  }
#endif
}
