// Under packed, an add of one 16-bit float is one packed add, and adjacent adds of floats are one
// vector add. The execution tests check the values.

// DEFINE: %{cuda} = %atomcxx %cuda --cuda-device-only -O2 -S %s
// RUN: %{cuda} --offload-arch=sm_90 -o %t.ptx -Rpass=atomcc 2> %t.remarks
// RUN: FileCheck %s --check-prefix=PTX --implicit-check-not=.cas. < %t.ptx
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %ptxas -arch=sm_90 %t.ptx -o %t.cubin && %with-nvidia-tools atomtool audit %t.cubin --deny cas

// RUN: %{cuda} --offload-arch=sm_80 -o %t.80.ptx && %ptxas -arch=sm_80 %t.80.ptx -o %t.cubin
// RUN: not grep 'atom.*\.v[24]\.' %t.80.ptx
// RUN: %atomcxx -x hip %hip7 --offload-arch=gfx90a --cuda-device-only -O2 -S %s -o - | FileCheck %s --check-prefix=AMD

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#define KERNEL extern "C" __global__ void
#define PACKED _Pragma("clang atomic packed(on) scope(device)")
#define ALIGNED(p, bytes) p = (float *)__builtin_assume_aligned(p, bytes)

// PTX-LABEL: one_half(
// PTX:       atom.relaxed.gpu.global.add.noftz.f16x2
// AMD-LABEL: one_half:
// AMD-NOT:   cmpswap
// AMD:       global_atomic_pk_add_f16 {{.*}}, off{{$}}
KERNEL one_half(_Float16 *p, _Float16 v) { PACKED
  __atomic_fetch_add(p + threadIdx.x, v, __ATOMIC_RELAXED);
}

// The loop that ptxas would make is longer too.
// PTX-LABEL: rare_half(
// PTX:       add.noftz.f16x2
KERNEL rare_half(_Float16 *p, _Float16 v) { PACKED
  if (__builtin_expect(v > 1, 0))
    __atomic_fetch_add(p + threadIdx.x, v, __ATOMIC_RELAXED);
}

// PTX-LABEL: one_bfloat(
// PTX:       atom.acq_rel.gpu.global.add.noftz.bf16x2
KERNEL one_bfloat(__bf16 *p, __bf16 *v) { PACKED
  v[threadIdx.x] = __atomic_fetch_sub(p + threadIdx.x, v[threadIdx.x], __ATOMIC_ACQ_REL);
}

// The values are loaded between the adds, and the adds are not in the order of their cells.
// PTX-LABEL: four(
// PTX:       atom.relaxed.gpu.global.add.v4.f32
// PTX-NOT:   atom
KERNEL four(float *f, const int *cell, const float *__restrict__ w) { PACKED
  ALIGNED(f, 16);
  int k = cell[threadIdx.x];
  for (int a = 3; a >= 0; a--)
    atomicAdd(&f[4 * k + a], w[threadIdx.x * 4 + a]);
}

// PTX-LABEL: three(
// PTX:       add.v2.f32 {{.*}}, [%rd{{[0-9]+}}], {[[X:%r[0-9]+]], [[Y:%r[0-9]+]]};
// PTX-NEXT:  end inline asm
// PTX:       atom.global.add.f32 {{.*}}+8]
KERNEL three(float *f, float x, float y, float z) { PACKED
  ALIGNED(f, 16);
  f += 4 * threadIdx.x;
  atomicAdd(f, x), atomicAdd(f + 1, y), atomicAdd(f + 2, z);
}

// A struct's type says how its members are aligned.
// PTX-LABEL: members(
// PTX:       global.add.v4.f32
// PTX-NOT:   atom
KERNEL members(float4 *f, const int *cell, float x) { PACKED
  float4 &to = f[cell[threadIdx.x]];
  atomicAdd(&to.x, x), atomicAdd(&to.y, x), atomicAdd(&to.z, x), atomicAdd(&to.w, 1);
}

struct Particle { int id; float2 force; alignas(16) float colour[4]; };
// PTX-LABEL: nested(
// PTX:       global.add.v2.f32
// PTX:       global.add.v4.f32
// PTX-NOT:   atom
KERNEL nested(Particle *p, float x) { PACKED
  atomicAdd(&p[threadIdx.x].force.x, x), atomicAdd(&p[threadIdx.x].force.y, x);
  for (int a = 0; a < 4; a++)
    atomicAdd(p->colour + a, x);
}

// Each of the rest has a reason to stay apart.
// PTX-LABEL:   unaligned(
// PTX-NOT:     {{\.v[24]\.f32}}
// REMARK:      packed.cu:[[@LINE+2]]:3: remark: these 2 adds would be one vector atomic if {{.*}} multiple of 8
KERNEL unaligned(float *f, float x) { PACKED
  atomicAdd(f + 2 * threadIdx.x, x), atomicAdd(f + 2 * threadIdx.x + 1, x);
}

#pragma pack(push, 4)
struct Tight { int id; float2 force; };
#pragma pack(pop)
// REMARK: packed.cu:[[@LINE+2]]:3: remark: these 2 adds would be one vector atomic
KERNEL in_packed_struct(Tight *t, float x) { PACKED
  atomicAdd(&t->force.x, x), atomicAdd(&t->force.y, x);
}

// No advice may ask for an alignment that the address is known to lack.
// REMARK-NOT: would be one vector atomic
KERNEL across_the_boundary(float *f, float x) { PACKED
  ALIGNED(f, 16);
  atomicAdd(f + 1, x), atomicAdd(f + 2, x);
}

KERNEL may_read_the_first(float *f, const float *w) { PACKED
  ALIGNED(f, 16);
  atomicAdd(f, 1), atomicAdd(f + 1, w[0]);
}

KERNEL fence_between(float *f) { PACKED
  ALIGNED(f, 16);
  atomicAdd(f, 1), __threadfence(), atomicAdd(f + 1, 1);
}

KERNEL result_used(float *f, float *out) { PACKED
  ALIGNED(f, 16);
  atomicAdd(f, 1), *out = atomicAdd(f + 1, 1);
}

KERNEL ordered(float *f) { PACKED
  ALIGNED(f, 16);
  __atomic_fetch_add(f, 1, __ATOMIC_RELEASE), __atomic_fetch_add(f + 1, 1, __ATOMIC_RELEASE);
}

KERNEL not_asked(float *f) {
#pragma clang atomic scope(device)
  ALIGNED(f, 16);
  atomicAdd(f, 1), atomicAdd(f + 1, 1);
}
