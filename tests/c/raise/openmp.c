// On a GPU, OpenMP moves a loop's variables to shared memory. Those that stay private are moved back.

// DEFINE: %{arch} = gfx90a
// DEFINE: %{device} = %atomcc -fopenmp --offload-arch=%{arch} -nogpulib -nogpuinc --offload-device-only -S -emit-llvm %s -o - \
// DEFINE:   -fverify-intermediate-code
// DEFINE: %{check} = | %python %S/Inputs/updates.py | FileCheck %s
// RUN: %{device} -O0 -g %{check}
// RUN: %{device} -O2 %{check}
// REDEFINE: %{arch} = sm_80 %cuda
// RUN: %{device} -O2 %{check}

void watch(double *);

#pragma omp declare target
// CHECK-DAG: add: fadd double monotonic
double add(double *p, double v) {
#pragma clang atomic no_fine_grained_memory(on)
  double old = *p, new;
  do
    new = old + v;
  while (!__atomic_compare_exchange(p, &old, &new, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

// Another thread may be watching this variable.
// CHECK-DAG: escapes: cmpxchg
double escapes(double *p, double v) {
#pragma clang atomic no_fine_grained_memory(on)
  double old = *p, new;
  watch(&new);
  do
    new = old + v;
  while (!__atomic_compare_exchange(p, &old, &new, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}
#pragma omp end declare target

// CHECK-DAG: greatest{{.*}}: fmax float monotonic
void greatest(float *most, const float *x, int n) {
#pragma omp target teams distribute parallel for map(most[ : 1], x[ : n])
  for (int i = 0; i < n; i++) {
#pragma clang atomic ignore_nans(on)
    float old = *most, v = x[i];
    while (old < v && !__atomic_compare_exchange(most, &old, &v, 1, 0, 0)) {}
  }
}

// CHECK-DAG: in_one_thread{{.*}}: fadd double monotonic
void in_one_thread(double *p, double v) {
#pragma omp target teams map(p[ : 1])
  {
#pragma clang atomic lowering(auto)
    double old = *p, new;
    do
      new = old + v;
    while (!__atomic_compare_exchange(p, &old, &new, 1, 0, 0));
  }
}
