// Clang's header adds vectors with assembly that is not volatile.
// DEFINE: %{flags} = %cuda --cuda-device-only --offload-arch=sm_90 -O2
// DEFINE: %{kept} = -Xclang -verify=quiet -S %s -o %t.ptx && FileCheck %s < %t.ptx \
// DEFINE:   && %ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: %atomcxx %{flags} '-DASK=_Pragma("clang atomic no_remote_memory(on)")' -w %{kept}
// RUN: %atomcxx %{flags} -fatomic=backoff:on %{kept}
// RUN: %atomcxx %{flags} -fatomic-lower=all %{kept}
// RUN: %atomcxx %{flags} -O0 -Xclang -verify=quiet -S %s -o %t.ptx
// quiet-no-diagnostics

// Code that asks for nothing is Clang's, with a warning that -Werror leaves alone.
// RUN: %clangxx %{flags} -S %s -o %t.stock.ptx && grep -c atom[.] %t.stock.ptx | grep -x 4
// RUN: %atomcxx %{flags} -Werror -Xclang -verify -S %s -o %t.ptx && cmp %t.stock.ptx %t.ptx
// RUN: %atomcxx %{flags} -gline-tables-only -Xclang -verify -S %s -o %t.ptx
// RUN: %atomcxx %{flags} -Wno-backend-plugin -Xclang -verify=quiet -S %s -o %t.ptx
// RUN: not %atomcxx %{flags} -Werror=backend-plugin -S %s -o %t.ptx

// RUN: atomtool explain %s -- %{flags} | FileCheck %s --check-prefix=TEXT
// TEXT: warning: this atomic is miscompiled: Clang 22 deletes it{{.*}} [miscompiled]
// TEXT: atomics: {{[0-9]+}} native, 7 deleted; 0 resting on a promise.
// RUN: atomtool explain %s --compare sm_90 -- %{flags} | grep -c 'on sm_90: .*miscompiled' | grep -x 7
// RUN: atomtool explain %s --format sarif -- %{flags} | grep -c '"ruleId": "miscompiled"' | grep -x 7
// RUN: atomtool explain %s --format html -- %{flags} | grep -o '"name":"miscompiled"' | count 7
// RUN: atomtool explain %s --format json -- %{flags} | %rows | FileCheck %s --check-prefix=JSON
// RUN: atomtool explain %s --format json -- %{flags} -fatomic-lower=all | not grep miscompiled

#ifndef ASK
#define ASK
#endif
#define KERNEL extern "C" __global__ void

// CHECK-LABEL: .entry unused
// CHECK: atom.add.v4.f32
// CHECK: atom.cta.add.v2.f32
// CHECK: atom.sys.add.v4.f32
KERNEL unused(float4 *four, float2 *two) {
  ASK
  // JSON: vector-add.cu:[[@LINE+1]] unused sm_90 fadd vec128 deleted
  atomicAdd(four, four[1]); // expected-warning {{Clang 22 deletes it}}
  // JSON: vector-add.cu:[[@LINE+1]] unused sm_90 fadd vec64 deleted
  atomicAdd_block(two, two[1]);    // expected-warning {{Clang 22 deletes it}}
  atomicAdd_system(four, four[2]); // expected-warning {{Clang 22 deletes it}}
}

// CHECK-LABEL: .entry mixed
// CHECK-COUNT-2: atom.add.v4.f32
KERNEL mixed(float4 *cell, float4 *out, float4 by) {
  *out = atomicAdd(cell, by);
  atomicAdd(cell + 1, by); // expected-warning {{Clang 22 deletes it}}
}

// CHECK-LABEL: .entry merged
// CHECK-COUNT-2: atom.add.v2.f32
KERNEL merged(float2 *cell, float2 *out) {
  out[0] = atomicAdd(cell, {1, 1});
  out[1] = atomicAdd(cell, {1, 1}); // expected-warning {{Clang 22 deletes it}}
}

static __device__ float2 helper(float2 *cell) {
  return atomicAdd(cell, {1, 2}); // expected-warning {{Clang 22 deletes it}}
}

// CHECK-LABEL: .entry through_helper
// CHECK: atom.add.v2.f32
KERNEL through_helper(float2 *cell) { helper(cell); }

// CHECK-LABEL: .entry own
// CHECK: atom.inc.u32
// CHECK: atom.dec.u32
KERNEL own(unsigned *cell) {
  unsigned old;
  asm("atom.inc.u32 %0, [%1], 9;" : "=r"(old) : "l"(cell)); // expected-warning {{deletes it}}
  asm volatile("atom.dec.u32 %0, [%1], 9;" : "=r"(old) : "l"(cell));
}

// Neither a result that is used nor code that never runs is reported.
KERNEL right(float4 *cell, float4 *out, int n) {
#pragma nounroll
  for (int i = 0; i < n; i++)
    out[i] = atomicAdd(cell, {1, 1, 1, 1});
  bool never = false;
  if (never)
    atomicAdd(cell, *out);
}
