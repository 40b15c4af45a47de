// Streaming stores in an OpenMP region, among exceptions and under sanitizers.
// RUN: %atomcxx -O2 -g -fopenmp -fverify-intermediate-code %s -o %t && %t
// RUN: llvm-objdump -d %t | FileCheck %s
// RUN: %atomcxx -O1 -fsanitize=address,undefined %s -o %t && %t
// RUN: not %t overflow 2>&1 | FileCheck %s --check-prefix=ASAN

// CHECK: movntps
// CHECK: sfence
// ASAN: heap-buffer-overflow

struct Halve {
  float *data;
  long n;
  ~Halve() {
#pragma clang cache_hint store(data) reuse(none)
    for (long i = 0; i < n; i++)
      data[i] /= 2;
  }
};

[[gnu::noinline]] void fill_and_throw(float *data, long n) {
  Halve on_the_way_out{data, n};
  {
#pragma clang cache_hint store(data) reuse(none)
#pragma omp parallel for num_threads(3)
    for (long i = 0; i < n; i++)
      data[i] = 2 * int(i);
  }
  throw n;
}

int main(int count, char **) {
  const long n = 1003;
  float *data = new float[n];
  try {
    fill_and_throw(data, n + count - 1);
  } catch (long) {
  }
  int wrong = 0;
  for (long i = 0; i < n; i++)
    wrong |= data[i] != i;
  delete[] data;
  return wrong;
}
