// With one pragma line, add, min and max of four types leave no CAS loop in the machine code: through
// HIP, through libcu++, and through loops in other libraries' shapes. No kernel is worse than Clang's.

// DEFINE: %{arch} = sm_80
// DEFINE: %{vendor} = %cuda
// DEFINE: %{flags} = %{vendor} --offload-arch=%{arch} --cuda-device-only -O2 -fno-strict-aliasing -c %s
// DEFINE: %{ours} = %atomcxx %{flags} -fatomic-wrappers=%S/Inputs/library -o %t.o \
// DEFINE:   && %with-nvidia-tools atomtool audit --deny cas,unread %t.o > %t.audit
// DEFINE: %{stock} = %clangxx %{flags} -w -o %t.clang.o \
// DEFINE:   && %with-nvidia-tools not atomtool audit --deny cas %t.clang.o > %t.audit 2>&1 \
// DEFINE:   && %with-nvidia-tools %python %S/Inputs/no_worse.py %t.clang.o %t.o 60

// RUN: %{ours} && %{stock}
// REDEFINE: %{arch} = sm_90
// RUN: %{ours}
// REDEFINE: %{vendor} = -x hip %hip7 --no-gpu-bundle-output
// REDEFINE: %{arch} = gfx90a
// RUN: %{ours} && %{stock}
// REDEFINE: %{arch} = gfx942
// RUN: %{ours}

#include "Inputs/library/shapes.h"

#ifdef __HIP__
// HIP adds only an unsigned long long.
template <class T> __device__ T *addable(T *p) { return p; }
__device__ unsigned long long *addable(long long *p) { return (unsigned long long *)p; }
#define Vendor_add(p, v) atomicAdd(addable(p), v)
#define Vendor_min atomicMin
#define Vendor_max atomicMax
#else
#include <cuda/atomic>
#define CELL(p, v) cuda::atomic_ref<decltype(v), cuda::thread_scope_device>(*(p))
#define Vendor_add(p, v) CELL(p, v).fetch_add(v, cuda::memory_order_relaxed)
#define Vendor_min(p, v) CELL(p, v).fetch_min(v, cuda::memory_order_relaxed)
#define Vendor_max(p, v) CELL(p, v).fetch_max(v)
#endif

#define KERNEL(name, T, function)                                                                  \
  extern "C" __global__ void name(T *cells, const int *index, T *values) {                         \
    _Pragma("clang atomic ignore_nans(on) no_fine_grained_memory(on) ignore_denormal_mode(on)")    \
    T value = values[threadIdx.x];                                                                 \
    values[threadIdx.x] = function(cells + index[threadIdx.x], value);                             \
  }
#define TYPES(name, function)                                                                      \
  KERNEL(name##_int, int, function) KERNEL(name##_long, long long, function)                       \
  KERNEL(name##_float, float, function) KERNEL(name##_double, double, function)
#define SHAPE(Shape) TYPES(Shape##Add, Shape::add) TYPES(Shape##Min, Shape::min) TYPES(Shape##Max, Shape::max)

TYPES(VendorAdd, Vendor_add) TYPES(VendorMin, Vendor_min) TYPES(VendorMax, Vendor_max)
SHAPE(Punned) SHAPE(Asking) SHAPE(Closures) SHAPE(Rotated)
