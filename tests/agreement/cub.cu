// explain and audit agree on CUB's histograms, whose 64-bit counters are loops in shared memory.

// DEFINE: %{compare} = %with-nvidia-tools %python -B %S/Inputs/compare.py %s %cuda --cuda-device-only -O2
// RUN: %{compare} --offload-arch=sm_80 | FileCheck %s
// RUN: %{compare} --offload-arch=sm_90 | FileCheck %s
// CHECK: loop {{[1-9][0-9]*}}, native {{[1-9]}}

#include <cub/device/device_histogram.cuh>

template <class Counter> void histogram(void *room, size_t &size, const float *samples, Counter *bins, int count) {
  cub::DeviceHistogram::HistogramEven(room, size, samples, bins, 257, 0.0f, 1.0f, count);
}

template void histogram(void *, size_t &, const float *, unsigned *, int);
template void histogram(void *, size_t &, const float *, unsigned long long *, int);
