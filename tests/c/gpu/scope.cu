// The scope option sets the scope of updates, exchanges, loads and stores on both vendors, through
// their wrappers. It widens fences too, and never narrows a library's own synchronisation.

// DEFINE: %{cuda} = %atomcxx %cuda --offload-arch=sm_80 --cuda-device-only -O2 -S %s
// DEFINE: %{hip} = %atomcxx -x hip %hip7 --offload-arch=gfx942 --cuda-device-only -O2 -S %s
// RUN: %{cuda} -o %t.ptx -Xclang -verify -Xclang -verify-ignore-unexpected=note
// RUN: FileCheck %s --check-prefixes=CHECK,PTX < %t.ptx
// RUN: %{hip} -o - -Xclang -verify -Xclang -verify-ignore-unexpected=note | FileCheck %s --check-prefixes=CHECK,AMD

// In the machine code, only the exchange that asked for nothing keeps Clang's fence.
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin && %nvdisasm -c %t.cubin > %t.sass
// RUN: sed -n '/^\.text\.relaxed_exchange:/,/EXIT/p' %t.sass | FileCheck %s --check-prefix=RELAXED --implicit-check-not=MEMBAR --implicit-check-not=CCTL
// RUN: sed -n '/^\.text\.written_exchange:/,/EXIT/p' %t.sass | grep MEMBAR.SC.SYS
// RELAXED: ATOMG.E.CAS.STRONG.GPU

// RUN: atomtool explain %s -- %cuda --offload-arch=sm_80 --cuda-device-only -O2 -w | FileCheck %s --check-prefix=TEXT

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#define KERNEL extern "C" __global__ void

// CHECK-LABEL: relaxed_exchange{{[:(]}}
// PTX-NOT:     fence
// PTX:         atom.relaxed.gpu.global.cas.b32
// AMD:         global_atomic_cmpswap {{.*}} sc0{{$}}
KERNEL relaxed_exchange(int *p, int *out) {
#pragma clang atomic ordering(relaxed) scope(device)
  out[threadIdx.x] = atomicCAS(p + threadIdx.x, 0, 1);
}

// CHECK-LABEL: written_exchange{{[:(]}}
// PTX:         fence.sc.sys
// PTX-NEXT:    atom.acquire.sys.global.cas.b32
// TEXT:        scope.cu:[[@LINE+6]]:
// TEXT:        why: {{.*}}a barrier across the system (MEMBAR){{.*}}if no lock leans on that
// TEXT:        #pragma clang atomic ordering(relaxed) scope(device)
KERNEL written_exchange(int *p, int *out) {
#pragma clang atomic lowering(native)
  int *cell = p + threadIdx.x;
  out[threadIdx.x] = atomicCAS(cell, 0, 1);
}

// CHECK-LABEL: narrowed{{[:(]}}
// PTX:         ld.acquire.cta
// PTX:         st.release.cta
// PTX:         atom.relaxed.cta.global.add.u32
// AMD-NOT:     {{buffer_wbl2|sc1}}
// AMD:         s_endpgm
KERNEL narrowed(int *p, int *out) {
#pragma clang atomic scope(block)
  out[0] = __atomic_load_n(p, __ATOMIC_ACQUIRE);
  __atomic_store_n(p + 1, 1, __ATOMIC_RELEASE);
  atomicAdd_system(p + threadIdx.x, 1);
}

// CHECK-LABEL: widened{{[:(]}}
// PTX:         fence.sc.sys
// PTX:         atom.relaxed.sys.global.add.u32
// AMD:         buffer_wbl2 sc0 sc1
// AMD:         global_atomic_add {{.*}} sc1
KERNEL widened(int *p, int *out) {
#pragma clang atomic scope(system)
  out[0] = 1;
  __threadfence();
  atomicAdd(p + threadIdx.x, 1);
}

// A barrier's own fences stay within the block.
// CHECK-LABEL: barrier{{[:(]}}
// AMD-NOT:     buffer_wbl2
// AMD:         s_endpgm
KERNEL barrier(int *p, int *out) {
#pragma clang atomic scope(system)
  out[0] = 1;
  __syncthreads();
  atomicAdd(p + threadIdx.x, 1);
}

// CHECK-LABEL: as_written{{[:(]}}
// PTX:         atom.global.add.u32
// PTX:         atom.relaxed.sys.global.or.b32
KERNEL as_written(int *p) {
#pragma clang atomic scope(system)
  {
#pragma clang atomic scope(written)
    atomicAdd(p + threadIdx.x, 1);
  }
  atomicOr(p + threadIdx.x, 2);
}

struct TicketLock {
  unsigned next, serving;
  __device__ void enter() {
#pragma clang atomic inherit(on)
    unsigned ticket = __scoped_atomic_fetch_add(&next, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    while (__atomic_load_n(&serving, __ATOMIC_ACQUIRE) != ticket) {
    }
  }
};

// CHECK-LABEL: lock_not_narrowed{{[:(]}}
// PTX:         atom.global.add.u32
// PTX:         ld.acquire.sys
// PTX:         atom.relaxed.cta.global.or.b32
KERNEL lock_not_narrowed(TicketLock *lock, int *p) {
#pragma clang atomic scope(block)
  lock->enter();
  atomicOr(p, 1);
}

// CHECK-LABEL: lock_widened{{[:(]}}
// PTX:         atom.relaxed.sys.global.add.u32
KERNEL lock_widened(TicketLock *lock) {
#pragma clang atomic scope(system)
  lock->enter();
}

static __device__ void count(int *p) { atomicAdd(p + threadIdx.x, 1); }
static __device__ void publish() { __threadfence(); }

// CHECK-LABEL: reached{{[:(]}}
// PTX:         fence.sc.sys
// PTX:         atom.relaxed.sys.global.add.u32
KERNEL reached(int *p) {
#pragma clang atomic scope(system) reach(calls)
  publish();
  count(p);
}

KERNEL missed(int *p) {
  // expected-warning@+1 {{'scope(system)' does not reach an atomic in a function that is no wrapper; add 'reach(calls)'}}
#pragma clang atomic scope(system)
  count(p);
  atomicOr(p, 1);
}

KERNEL missed_fence(int *p) {
  // expected-warning@+1 {{'scope(system)' does not reach an atomic in a function that is no wrapper}}
#pragma clang atomic scope(system)
  publish();
  atomicOr(p, 1);
}

// Nothing is lost where the helper's atomic is wide enough already.
KERNEL wide_enough(int *p) {
#pragma clang atomic scope(device)
  count(p);
  atomicOr(p, 1);
}
