// An atom that ptxas makes a loop of is a CAS loop, and is still the code that we emit.

// DEFINE: %{flags} = %cuda --offload-arch=sm_80 --cuda-device-only -O2
// DEFINE: %{fields} = %python %S/Inputs/fields.py function lowering space cost reason
// RUN: atomtool explain %s --format json -- %{flags} | %{fields} | FileCheck %s
// RUN: %atomcxx %{flags} -DNATIVE -S %s -o %t.ptx -Rpass=atomcc -Xclang -verify

// RUN: %atomcxx %{flags} -fatomic=backoff:on -S %s -o %t.ptx
// RUN: not grep '\.cas\.' %t.ptx
// RUN: %ptxas -c -arch=sm_80 %t.ptx -o %t.cubin && %nvdisasm -c %t.cubin > %t.sass
// RUN: grep -c ATOMS.CAST.SPIN %t.sass | grep -x 3
// RUN: grep -c ATOMG.E.CAS %t.sass | grep -x 1

#ifdef NATIVE
#define ASK _Pragma("clang atomic lowering(native)")
#else
#define ASK
#endif

extern "C" {
// CHECK: one_half cas global 1500 {{.*}}ptxas makes a loop
__global__ void one_half(_Float16 *p, _Float16 v) { ASK
  // expected-error-re@+1 {{lowering(native) cannot be met{{.*}}packed(on) would remove the loop}}
  __scoped_atomic_fetch_add(p + threadIdx.x, v, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// CHECK-NEXT: shared_float cas shared 1500 {{.*}}ATOMS.CAST.SPIN
__global__ void shared_float(float v) { ASK
  extern __shared__ char bytes[];
  atomicAdd((float *)bytes + threadIdx.x, v); // expected-error {{f32 on shared memory: it needs a CAS loop}}
}

// CHECK-NEXT: shared_long cas shared 1500
// CHECK-NEXT: shared_long native shared 40
__global__ void shared_long(unsigned long long v) { ASK
  extern __shared__ unsigned long long bins[];
  atomicAdd(&bins[threadIdx.x], v); // expected-error {{i64 on shared memory: it needs a CAS loop}}
  atomicExch(&bins[v], v); // expected-remark {{became a native instruction}}
}

// CHECK-NEXT: global_double native global 40
__global__ void global_double(double *p, double v) { ASK
  atomicAdd(p + threadIdx.x, v); // expected-remark {{on global memory became a native instruction}}
}

// CHECK-NEXT: unknown native generic 40 {{.*}}global memory gets one instruction, and shared memory a CAS loop
__device__ void unknown(double *p, double v) { ASK
  atomicAdd(p, v); // expected-remark {{lowering(native) accepts it because it is native on global memory}}
}
}
