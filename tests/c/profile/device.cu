// Device code is left as it is, with a note. The host's side has probes.
// DEFINE: %{cc} = %atomcxx -O2 -Werror %cuda --offload-arch=sm_80 -S %s
// RUN: %{cc} --cuda-device-only -o %t.plain
// RUN: %{cc} --cuda-device-only -fatomic-profile -o %t.profiled 2>&1 | FileCheck %s
// RUN: cmp %t.plain %t.profiled
// RUN: %{cc} --cuda-host-only -fatomic-profile -o - | grep __atomcc_profile_refill
// CHECK:     note: '-fatomic-profile' leaves the code for 'nvptx64-nvidia-cuda' as it is
// CHECK-NOT: note

__global__ void on_device(int *cell) { atomicAdd(cell, 1); }
void on_host(int *cell) { __atomic_fetch_add(cell, 1, __ATOMIC_RELAXED); }
