// The pragma covers the code that OpenMP moves or rebuilds: clauses, bounds and transformed loops.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -fopenmp -fopenmp-version=60 -O1 -Werror -Wno-pass-failed -S -emit-llvm %s -o -
// RUN: %{cxx} %x86 | %tags | sort -u | FileCheck %s --implicit-check-not=none --check-prefixes=CHECK,HOST
// RUN: %{cxx} -nogpulib -nogpuinc --offload-device-only --offload-arch=sm_80 %cuda | %tags | sort -u | FileCheck %s --implicit-check-not=none
// RUN: %{cxx} %x86 -O0 -gline-tables-only | %hints | FileCheck %s --check-prefix=HINT

#define ADD __atomic_fetch_add(p, __LINE__, __ATOMIC_RELAXED)
#define BACKOFF _Pragma("clang atomic backoff(on)")
#define LOOP(i) for (int i = 0; i < n; i++)
void work(int);

template <class T> void between_loops(T *p, int n) {
#pragma omp tile sizes(2, 2)
  LOOP(i) { BACKOFF LOOP(j) ADD; } // HOST-DAG: [[@LINE]]: backoff
#pragma omp stripe sizes(2, 2)
  LOOP(i) { BACKOFF LOOP(j) ADD; } // HOST-DAG: [[@LINE]]: backoff
#pragma omp interchange
  LOOP(i) { BACKOFF LOOP(j) ADD; } // HOST-DAG: [[@LINE]]: backoff
#pragma omp parallel for
#pragma omp reverse
#pragma omp interchange
  LOOP(i) { BACKOFF LOOP(j) ADD; } // HOST-DAG: [[@LINE]]: backoff
#pragma omp fuse
  {
    BACKOFF
    LOOP(i) ADD; // HOST-DAG: [[@LINE]]: backoff
    LOOP(j)
#pragma omp atomic
    *p |= __LINE__; // HOST-DAG: [[@LINE]]: backoff
  }
#pragma omp for collapse(2)
  LOOP(i) {
    BACKOFF
    for (int j = 0; j < ADD; j++) // HOST-DAG: [[@LINE]]: backoff
      work(j);
  }
}
template void between_loops(int *, int);

void clauses(int *p, int n) {
  BACKOFF
#pragma omp parallel num_threads(ADD) // HOST-DAG: [[@LINE]]: backoff
  work(0);
#pragma omp parallel for schedule(dynamic, ADD) // HOST-DAG: [[@LINE]]: backoff
  for (int i = ADD;                             // HOST-DAG: [[@LINE]]: backoff
       i < ADD;                                 // HOST-DAG: [[@LINE]]: backoff
       i += ADD)                                // HOST-DAG: [[@LINE]]: backoff
    work(i);
#pragma omp unroll partial(2)
  for (int i = 0; i < ADD; i++) // HOST-DAG: [[@LINE]]: backoff
    work(i);
#pragma omp task depend(in : p[ADD]) // HOST-DAG: [[@LINE]]: backoff
  work(0);
#pragma omp taskwait depend(in : p[ADD]) // HOST-DAG: [[@LINE]]: backoff
#pragma omp parallel for schedule(dynamic, [p] { return ADD; }()) // HOST-DAG: [[@LINE]]: backoff
  LOOP(i) work(i);
#pragma omp simd linear(n : ADD) // HOST-DAG: [[@LINE]]: backoff
  for (int i = 0; i < 9; i++)
    work(n);
}

void local_targets(int *p) {
  BACKOFF
  struct Local {
    static void run(int *p) {
#pragma omp target map(p[ : 1])
      ADD; // CHECK-DAG: [[@LINE]]: backoff
    }
  };
  Local::run(p);
  [](int *p) {
#pragma omp target map(p[ : 1])
    ADD; // CHECK-DAG: [[@LINE]]: backoff
  }(p);
}

void hinted(int *sums, const int *limit, int n) {
#pragma clang cache_hint load(limit) t.bound(1)
#pragma omp parallel for
  for (int i = 0; i < *limit; i++) // HINT-DAG: [[@LINE]]: load.0 t.bound=1
    work(i);
#pragma omp interchange
  LOOP(i) {
#pragma clang cache_hint store(sums) t.body(1)
    LOOP(j) sums[j] = i; // HINT-DAG: [[@LINE]]: store.0 t.body=1
  }
}
