// libc++ hands its own lambdas to the function that updates a float. That is no synchronisation.

// DEFINE: %{compile} = %atomcxx -std=c++20 -stdlib=libc++ -Werror -O2 -S %s -o -
// RUN: %{compile} -emit-llvm | FileCheck %s
// RUN: %{compile} -Rpass=atomcc 2>&1 | FileCheck %s --check-prefix=REMARK

#include <atomic>

// CHECK-LABEL: @relaxed(
// CHECK:       atomicrmw fadd {{.*}} monotonic
// CHECK:       atomicrmw fsub {{.*}} monotonic
extern "C" void relaxed(std::atomic<double> &sum, std::atomic<float> &rest, float v) {
#pragma clang atomic ordering(relaxed)
  sum += v;
  rest.fetch_sub(v);
}

extern "C" void gathered(std::atomic<double> &sum, const double *x, long n) {
#pragma clang atomic combine(reduction)
  for (long i = 0; i < n; i++)
    sum += x[i]; // REMARK: :[[@LINE]]:{{.*}} is combined: gathered in a register
}
