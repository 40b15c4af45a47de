// Limits on reading a library's loop in its callers, and on versioning it for a thread's own memory.

// RUN: %atomcxx %cuda --cuda-device-only --offload-arch=sm_80 -O1 -S -emit-llvm %s -o %t.ll -fverify-intermediate-code
// RUN: FileCheck %s < %t.ll

#define UPDATE                                                                                     \
  for (unsigned guess = *p, found; ; guess = found) {                                              \
    if (__isLocal(p)) { *p += v; break; }                                                          \
    if ((found = atomicCAS(p, guess, guess + v)) == guess) break;                                  \
  }

// CHECK-LABEL: @versioned(
// CHECK:       atomicrmw add
extern "C" __device__ void versioned(unsigned *p, unsigned v) {
#pragma clang atomic lowering(auto)
  UPDATE
}

// Threads that took different versions would wait at different barriers.
// CHECK-LABEL: @with_barrier(
// CHECK:       cmpxchg
// CHECK:       call {{.*}}barrier
// CHECK-NOT:   call {{.*}}barrier
// CHECK:       {{^}}}
extern "C" __device__ void with_barrier(unsigned *p, unsigned v) {
#pragma clang atomic lowering(auto)
  UPDATE
  __syncthreads();
}

// This function is not inlined into itself without end.
static __device__ void recursive(int *p, const int *limit, const int *step, int depth) {
#pragma clang atomic lowering(auto)
  for (int guess = *p, found; guess < *limit; guess = found)
    if ((found = atomicCAS(p, guess, guess + *step)) == guess) break;
#define TWICE(code) code code
  if (depth) { TWICE(TWICE(TWICE(recursive(p, limit, step, depth - 1);))) }
}
extern "C" __device__ void calls_recursive(int *p, int depth) { recursive(p, p + 1, p + 2, depth); }

// The exchange is in a closure that returns nothing, and answers through a reference.
template <class Step> __device__ int retry(int *p, Step step) {
  int guess, found = *p;
  do
    step(found, guess = found);
  while (found != guess);
  return found;
}

// CHECK-LABEL: @through_reference(
// CHECK:       atomicrmw max
// CHECK-NOT:   cmpxchg
// CHECK:       {{^}}}
extern "C" __device__ int through_reference(int *p, int v) {
#pragma clang atomic reach(calls)
  return retry(p, [&](int &found, int guess) { if (guess < v) found = atomicCAS(p, guess, v); });
}
