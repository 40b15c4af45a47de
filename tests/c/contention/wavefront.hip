// Neither option costs a kernel the backend's merging of the atomics that share an address.
// RUN: %atomcc -x hip --offload-arch=gfx90a --cuda-device-only -nogpuinc -nogpulib -O2 -S -o - %s \
// RUN:   -fatomic=backoff:on,skip_unchanged:on,no_fine_grained_memory:off,no_remote_memory:off \
// RUN:   -Rpass=atomcc 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

#define KERNEL extern "C" __attribute__((global)) void
#define LANE __builtin_amdgcn_workitem_id_x()

// CHECK-LABEL: {{^}}one_sum:
// CHECK-NOT:   s_sleep
// CHECK:       v_mbcnt
// CHECK-NOT:   s_sleep
// REMARK:      backoff is not applied: the backend merges the wavefront's updates instead
KERNEL one_sum(float *sums, const float *x) {
  __atomic_fetch_add(&sums[__builtin_amdgcn_workgroup_id_x()], x[LANE], __ATOMIC_RELAXED);
}

// CHECK-LABEL: {{^}}one_maximum:
// CHECK:       v_mbcnt
// REMARK:      skip_unchanged loads first
KERNEL one_maximum(int *largest, const int *x) {
  __atomic_fetch_max(largest, x[LANE], __ATOMIC_RELAXED);
}

// CHECK-LABEL: {{^}}scattered:
// CHECK:       s_sleep
// REMARK:      backoff waits
KERNEL scattered(float *sums, const int *index) {
  __atomic_fetch_add(&sums[index[LANE]], 1, __ATOMIC_RELAXED);
}
