// -fatomic= gives inline PTX its promises and lowering:native, which a device library does not get.

// DEFINE: %{compile} = %atomcxx %cuda --cuda-device-only --offload-arch=sm_80 -O2 -S %s
// RUN: %{compile} -fatomic=ignore_nans:on,packed:on -o - | FileCheck %s --implicit-check-not=.cas.
// RUN: not %{compile} -fatomic=lowering:native -o %t.ptx 2>&1 | FileCheck %s --check-prefix=NATIVE

// CHECK: atom.global.max.s32
// NATIVE-DAG: error: {{.*}}lowering(native) cannot be met: this CAS loop stays a loop: it chooses
__global__ void greatest(float *p, float v) {
  float found = *p, guess;
  do {
    guess = found;
    asm volatile("atom.cas.b32 %0,[%1],%2,%3;"
                 : "=f"(found) : "l"(p), "f"(guess), "f"(guess < v ? v : guess) : "memory");
  } while (__float_as_int(found) != __float_as_int(guess));
}

// CHECK: add.noftz.f16x2
// NATIVE-DAG: error: {{.*}}lowering(native) cannot be met{{.*}} f16
__global__ void add_half(short *p, short v) {
  asm volatile("red.add.noftz.f16 [%0],%1;" ::"l"(p + threadIdx.x), "h"(v) : "memory");
}
