// The options reach the inline PTX of libcu++ and of CUDA's half types.

// DEFINE: %{flags} = %cuda --cuda-device-only --offload-arch=sm_90 -S %s -o %t.ptx
// RUN: %atomcxx %{flags} -O2 -fverify-intermediate-code -Xclang -verify -Xclang -verify-ignore-unexpected=note
// RUN: FileCheck %s < %t.ptx
// RUN: %ptxas -arch=sm_90 %t.ptx -o %t.cubin

#include <cuda/atomic>
#include <cuda/latch>
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
template <class T> using Cell = cuda::atomic_ref<T, cuda::thread_scope_device>;
constexpr auto relaxed = cuda::memory_order_relaxed;

// CHECK-LABEL: .entry unchanged(
// CHECK:       fence.gpu.sc;
// CHECK:       atom.add.acquire.gpu.s32
KERNEL unchanged(int *p) {
#pragma clang atomic lowering(native)
  Cell<int>(p[threadIdx.x]).fetch_add(1);
}

// CHECK-LABEL: .entry unordered(
// CHECK-NOT:   fence
// CHECK:       atom.global.add.u32
// CHECK-NOT:   fence
// CHECK:       atom.relaxed.gpu.global.cas.b32
KERNEL unordered(cuda::std::atomic<int> *p, int guess) {
#pragma clang atomic ordering(relaxed) scope(device)
  p[threadIdx.x]++;
  p->compare_exchange_strong(guess, 1);
}

// CHECK-LABEL: .entry widened(
// CHECK:       fence.sc.sys;
// CHECK:       atom.acquire.sys.global.or.b32
KERNEL widened(int *p) {
#pragma clang atomic scope(system)
  Cell<int>(p[threadIdx.x]).fetch_or(1);
}

// CHECK-LABEL: .entry any_ordering(
// CHECK-DAG:   atom.relaxed.cta.global.add.u32
// CHECK-DAG:   atom.release.cta.global.add.u32
// CHECK-DAG:   atom.acq_rel.cta.global.add.u32
// CHECK-DAG:   atom.acquire.cta.global.add.u32
// CHECK-DAG:   fence.sc.cta;
// CHECK-DAG:   atom.acquire.cta.global.add.u32
KERNEL any_ordering(int *p, cuda::memory_order order) {
#pragma clang atomic scope(block)
  Cell<int>(p[threadIdx.x]).fetch_add(1, order);
}

// CHECK-LABEL: .entry latch_left_alone(
// CHECK:       atom{{.*}}.release.gpu.{{.*}}64
// CHECK:       atom.relaxed.cta.global.add.u32
KERNEL latch_left_alone(cuda::latch<cuda::thread_scope_device> *latch, int *p) {
#pragma clang atomic ordering(relaxed) scope(block)
  latch->count_down();
  atomicAdd(p, 1);
}

// CHECK-LABEL: .entry load_not_widened(
// CHECK:       ld.relaxed.gpu
KERNEL load_not_widened(int *p) {
#pragma clang atomic scope(system) // expected-warning {{does not reach an atomic in inline assembly}}
  atomicAdd(p + 1, Cell<int>(*p).load(relaxed));
}

// The fence of a sequentially consistent loop stays with the update.
// CHECK-LABEL: .entry greatest(
// CHECK-NOT:   cas
// CHECK:       fence.sc.gpu;
// CHECK:       atom.acquire.gpu.global.{{max.s32|min.u32}}
// CHECK-NOT:   cas
// CHECK:       ret;
KERNEL greatest(float *p, float v) {
#pragma clang atomic ignore_nans(on)
  Cell<float>(p[threadIdx.x]).fetch_max(v);
}

// PTX has no atomics on a thread's own memory.
// CHECK-LABEL: .entry local(
// CHECK-NOT:   {{atom\.}}
// CHECK:       ret;
KERNEL local(float *p, float v) {
#pragma clang atomic ignore_nans(on)
  float own = p[0];
  Cell<float>(own).fetch_max(v, relaxed);
  p[1] = own;
}

// CHECK-LABEL: .entry combined(
// CHECK:       shfl.sync
KERNEL combined(double *sum, const double *x, int n) {
#pragma clang atomic combine(on)
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    Cell<double>(*sum).fetch_add(x[i], relaxed);
}

// CHECK-LABEL: .entry hinted(
// CHECK:       atom.relaxed.gpu.global.add.L2::cache_hint.u32
KERNEL hinted(int *p) {
#pragma clang cache_hint store(p) reuse(none)
  Cell<int>(p[threadIdx.x]).fetch_add(1, relaxed);
}

// CHECK-LABEL: .entry packed(
// CHECK:       atom.relaxed.gpu.global.add.noftz.f16x2
KERNEL packed(__half *p, __half v) {
#pragma clang atomic packed(on)
  atomicAdd(p + threadIdx.x, v);
}
