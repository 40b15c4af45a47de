// HIP's memcpy is a loop over bytes on the device. A CAS loop that casts with it is still raised.

// DEFINE: %{check} = --cuda-device-only --offload-arch=gfx90a -S %s -o - | FileCheck %s
// RUN: %atomcxx %hip -O2 %{check}
// RUN: %atomcxx %hip7 -O2 %{check}

#include <hip/hip_runtime.h>

template <class To, class From> __device__ To cast(const From &from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// CHECK-LABEL: {{^}}add:
// CHECK-NOT:   cmpswap
// CHECK:       atomic_add_x2
// CHECK-NOT:   cmpswap
// CHECK:       s_endpgm
extern "C" __global__ void add(long long *cells, long long by) {
#pragma clang atomic lowering(native)
  using Bits = unsigned long long;
  long long *cell = cells + threadIdx.x, found = *cell, guess;
  do {
    guess = found;
    found = cast<long long>(atomicCAS((Bits *)cell, cast<Bits>(guess), cast<Bits>(guess + by)));
  } while (cast<Bits>(found) != cast<Bits>(guess));
}
