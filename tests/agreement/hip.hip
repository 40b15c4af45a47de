// explain and audit agree on all of HIP 7's atomic functions, in each memory space.

// DEFINE: %{compare} = %python -B %S/Inputs/compare.py %s %hip7 --cuda-device-only -O2 -std=c++20 -w
// RUN: %{compare} --offload-arch=gfx90a | FileCheck %s
// RUN: %{compare} --offload-arch=gfx942 | FileCheck %s
// CHECK: loop {{[1-9][0-9]+}}, native {{[1-9][0-9]+}}

// The header has no function that this file lacks.
// RUN: grep -ohE '\batomic[A-Z][A-Za-z_]*' %root/target/sdk/hip7/include/hip/amd_detail/amd_hip_atomic.h \
// RUN:   | sed s/_system// | sort -u > %t.names
// RUN: grep -ohFf %t.names %s | sort -u | diff - %t.names

#include <hip/hip_runtime.h>

#include "Inputs/kernels.h"

#define FUNCTION(name) OPERATION(name##_, name(cell, value))
#define SCOPED(name) FUNCTION(name) FUNCTION(name##_system)
SCOPED(atomicAdd) SCOPED(atomicSub) SCOPED(atomicExch) SCOPED(atomicMin) SCOPED(atomicMax)
SCOPED(atomicAnd) SCOPED(atomicOr) SCOPED(atomicXor)
FUNCTION(atomicInc) FUNCTION(atomicDec) FUNCTION(atomicAddNoRet)
FUNCTION(unsafeAtomicAdd) FUNCTION(unsafeAtomicMin) FUNCTION(unsafeAtomicMax)
FUNCTION(safeAtomicAdd) FUNCTION(safeAtomicMin) FUNCTION(safeAtomicMax)
OPERATION(swap, atomicCAS(cell, value, *old))
OPERATION(swap_system, atomicCAS_system(cell, value, *old))

#define BOTH(name) name##_, name##_system_
void launch(const void **to) {
  kernels<BOTH(atomicAdd), BOTH(atomicSub), BOTH(atomicExch), BOTH(atomicMin), BOTH(atomicMax),
          BOTH(atomicAnd), BOTH(atomicOr), BOTH(atomicXor), atomicInc_, atomicDec_, atomicAddNoRet_,
          unsafeAtomicAdd_, unsafeAtomicMin_, unsafeAtomicMax_, safeAtomicAdd_, safeAtomicMin_,
          safeAtomicMax_, swap, swap_system>::
      of<int, unsigned, unsigned long, long long, unsigned long long, float, double>(to);
}
