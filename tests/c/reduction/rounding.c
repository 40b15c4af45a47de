// A reduction gathers a product, and a double that is added to a float. Elsewhere such an update
// keeps its rounding.

// RUN: %S/Inputs/build-counting %t %s -O2 -fopenmp && %t
// RUN: %atomcc %x86 -O2 -fopenmp -mfma -c %s -o %t.o -Rpass=atomcc 2>&1 | FileCheck %s

#include "Inputs/counting.h"

// Added to 1 it rounds up. Rounded first, it is half of 1's last digit, and the sum stays 1.
static const double JUST_OVER_HALF = 0x1p-24 + 0x1p-50;

float total;
_Atomic float bins[BINS];

APART void gathered(long n, double scale) {
  REDUCTION
  EACH {
#pragma omp atomic
    total += scale * (i & 1);
    bins[i * i % BINS] -= scale;
  }
}

APART void under_on(long n, double term) {
#pragma clang atomic combine(on) ordering(relaxed)
  EACH bins[1] += term;
}

APART void in_no_loop(double term) {
  REDUCTION
  bins[1] += term;
}

APART float result_used(long n, double term) {
  REDUCTION
  float last = 0;
  EACH last = bins[1] += term;
  return last;
}

APART void products(_Atomic double *sum, const double *x, long n) {
  REDUCTION
  EACH {
    *sum += x[i] * x[i]; // CHECK-DAG: c:[[#@LINE]]:{{.*}} fadd f64 is combined
  }
  EACH {
#pragma clang atomic combine(on) ordering(relaxed)
    *sum += x[i] * x[i]; // CHECK-DAG: c:[[#@LINE]]:{{.*}} stays a loop{{.*}} fused
  }
}

int main(void) {
  ATOMICS(2, FEW, gathered(N, 0.5));
  EXPECT(total == N / 4 && bins[0] == -N / 16);

  EXPECT((bins[1] = 1, under_on(1, JUST_OVER_HALF), bins[1] > 1));
  EXPECT((bins[1] = 1, in_no_loop(JUST_OVER_HALF), bins[1] > 1));
  EXPECT((bins[1] = 1, result_used(1, JUST_OVER_HALF) > 1));
  return failures;
}
