// OpenMP regions written in a block are in it, on the host and on the device.

// DEFINE: %{check} = -O1 -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines
// RUN: %atomcc %x86 -fopenmp -fopenmp-version=60 %{check} -DTAG=no.remote.memory --check-prefixes=CHECK,HOST
// DEFINE: %{device} = -fopenmp -fopenmp-version=60 -nogpulib -nogpuinc --offload-device-only -fatomic=no_remote_memory:off,no_fine_grained_memory:off
// RUN: %atomcc %{device} --offload-arch=gfx90a %{check} -DTAG=amdgpu.no.remote.memory
// RUN: %atomcc %{device} --offload-arch=sm_80 %cuda %{check} -DTAG=no.remote.memory
// RUN: %atomcc %x86 -fopenmp -fopenmp-version=60 -gline-tables-only -Werror -S -emit-llvm %s -o - | %hints | FileCheck %s --check-prefix=HINT

void host(int *p, int n) {
#pragma clang atomic no_remote_memory(on)
#pragma omp parallel
  __atomic_fetch_add(p, __LINE__, __ATOMIC_RELAXED); // HOST-DAG: [[@LINE]]: [[TAG]]
#pragma omp parallel for collapse(2)
  for (int i = 0; i < n; i++) {
#pragma clang atomic skip_unchanged(on)
    for (int j = 0; j < n; j++)
#pragma omp atomic
      p[j] |= __LINE__; // HOST-DAG: [[@LINE]]: [[TAG]] skip.unchanged
  }
#pragma omp tile sizes(4)
  for (int i = 0; i < n; i++)
    __atomic_fetch_add(p, __LINE__, __ATOMIC_RELAXED); // HOST-DAG: [[@LINE]]: [[TAG]]
#pragma omp parallel for
#pragma omp unroll partial(2)
  for (int i = 0; i < n; i++)
#pragma omp atomic
    *p ^= __LINE__; // HOST-DAG: [[@LINE]]: [[TAG]]
#pragma omp task
#pragma omp atomic capture
  n = *p += __LINE__; // HOST-DAG: [[@LINE]]: [[TAG]]
}

void device(int *p, int n) {
#pragma clang atomic no_remote_memory(on)
#pragma omp target teams distribute parallel for map(p[:n])
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    p[i] += __LINE__; // CHECK-DAG: [[@LINE]]: [[TAG]]
  }
}

void hinted(int *sums, const int *keys, int n) {
#pragma clang cache_hint load(keys) store(sums) t.k(1)
#pragma omp reverse
  for (int i = 0; i < n; i++)
    sums[i] = 0; // HINT: [[@LINE]]: store.0 t.k=1
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    int key = keys[i]; // HINT: [[@LINE]]: load.0 t.k=1
#pragma omp atomic
    sums[key]++; // HINT: atomicrmw.0 t.k=1
  }
}
