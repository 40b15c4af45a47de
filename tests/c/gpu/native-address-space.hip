// lowering(native) hides an atomic from the optimiser, which must not cost it its address space.

// RUN: %atomcxx --offload-arch=gfx90a --cuda-device-only -nogpuinc -nogpulib -O2 -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not=flat_atomic
// CHECK: global_atomic_add v{{[0-9]+}}, v{{[0-9]+}}, s[
// CHECK: ds_add_rtn_u32

__attribute__((global)) void count(int *cells, int *out) {
#pragma clang atomic lowering(native)
  __attribute__((shared)) int tile[64];
  unsigned lane = __builtin_amdgcn_workitem_id_x();
  __atomic_fetch_add(cells + lane, 1, __ATOMIC_RELAXED);
  out[lane] = __atomic_fetch_add(tile + out[lane], 1, __ATOMIC_RELAXED);
}
