// A hint follows a derived pointer into a parallel region, in the block or in a function that it reaches.

// DEFINE: %{check} = -fopenmp -Werror -S -emit-llvm %s -o - | %hints | FileCheck %s --match-full-lines --implicit-check-not=:
// RUN: %atomcc -gline-tables-only %{check}
// RUN: %atomcc -g %{check}

void use(float);

void derived(float *p, float *other, int n) {
  float *row;
  {
#pragma clang cache_hint load(p) t.k(derived)
    row = p + n;
    float *private = p, *changed = p;
#pragma omp parallel for firstprivate(private) if (n > 9)
    for (int i = 0; i < n; i++) {
      use(row[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=derived
      use(private[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=derived
      use(other[i]);
      changed = other;
    }
    use(*changed);
    use(*row); // CHECK-DAG: [[@LINE]]: load.0 t.k=derived
  }
#pragma omp parallel
  use(*row);
}

static void helper(const float *from, const float *other, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    use(from[i]); // CHECK-DAG: [[@LINE]]: load.0 t.k=calls
    use(other[i]);
  }
}

void reaching(float *p, float *other, int n) {
#pragma clang cache_hint load(p) t.k(calls) reach(calls)
  helper(p, other, n);
}
