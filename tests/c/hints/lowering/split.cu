// A struct or a vector that the optimiser splits keeps its hint on every part.

// DEFINE: %{compile} = %atomcxx -O2 --cuda-device-only -nogpuinc -nogpulib -S %s
// RUN: %{compile} %cuda --offload-arch=sm_80 -o %t.ptx
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx
// RUN: grep -E '\b(ld|st)\.' %t.ptx | grep -v ld.param | not grep -v L1::evict_first
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: %{compile} %cuda --offload-arch=sm_100 -o %t.ptx
// RUN: FileCheck %s --check-prefix=WIDE < %t.ptx
// RUN: grep -E '\b(ld|st)\.' %t.ptx | grep -v ld.param | not grep -v L1::evict_first
// RUN: %ptxas -arch=sm_100 %t.ptx -o %t.cubin
// RUN: %atomcxx -O2 --cuda-device-only -nogpuinc -nogpulib -S -xhip %s --offload-arch=gfx942 -o %t.s
// RUN: FileCheck %s --check-prefix=AMD < %t.s
// RUN: grep -E '(global|flat|scratch)_(load|store)' %t.s | not grep -v ' nt'

#ifdef __HIP__
#define LANE __builtin_amdgcn_workitem_id_x()
#else
#define LANE __nvvm_read_ptx_sreg_tid_x()
#endif
#define DEVICE __attribute__((device))
#define KERNEL(name, type, ...)                                                                    \
  extern "C" __attribute__((global)) void name(type *__restrict to, const type *__restrict from) { \
    _Pragma("clang cache_hint load(from) store(to) reuse(none)")                                   \
    int i = LANE;                                                                                  \
    __VA_ARGS__;                                                                                   \
  }

struct alignas(16) Four { float x, y, z, w; };
struct Particle { double position[3]; int id; char kind; float *owner; };
struct Nested { Four low, high; };
struct alignas(32) Eight { float a, b, c, d, e, f, g, h; };
typedef float Vector __attribute__((ext_vector_type(8)));

DEVICE static Four doubled(Four value) { return value.y *= 2, value; }

// PTX-LABEL: .entry one_word(
// PTX:       ld.global.nc.L1::evict_first.L2::cache_hint.v4.b32
// PTX:       st.global.L1::evict_first.L2::cache_hint.v4.b32
// AMD-LABEL: one_word:
// AMD:       global_load_dwordx4 {{.*}} nt
// AMD:       global_store_dwordx4 {{.*}} nt
KERNEL(one_word, Four, Four value = from[i]; value.x *= 2; to[i] = value)
KERNEL(untouched, Four, Four value = from[i]; to[i] = value)
KERNEL(by_value, Four, to[i] = doubled(from[i]))
KERNEL(zeros, Four, Four value = {}; value.x = from[i].x; to[i] = value)
KERNEL(swapped, Four, Four first = from[i], second = from[i + 64]; to[i] = second; to[i + 64] = first)
KERNEL(mixed, Particle, Particle value = from[i]; value.id++; to[i] = value)
KERNEL(member, Nested, Nested value = from[i]; value.high = from[i + 1].low; to[i] = value)
KERNEL(with_gap, Four, to[i] = Four{from[i].x, 1, 2, from[i].w})
// WIDE-LABEL: .entry stored_gap(
// WIDE:       add.s64 [[D:%rd[0-9]+]], %rd{{[0-9]+}}, 12;
// WIDE-NOT:   .entry
// WIDE:       st.global{{.*}}hint.b32 [[[D]]]
// WIDE:       st.global{{.*}}.v4.b32
// WIDE-NOT:   st.
// WIDE:       ret;
KERNEL(stored_gap, Eight, float x = from[i].a; Eight &o = to[i]; o.a = x, o.b = 1, o.d = 2, o.e = 3, o.f = 4, o.g = 5, o.h = 6)
KERNEL(one_lane, Vector, Vector value = from[i]; value.s3 *= 2; to[i] = value)
KERNEL(two_lanes, Vector, Vector value = from[i]; to[i].s0 = value.s1 + value.s6)
KERNEL(shuffled, Vector, to[i] = from[i].s76543210)
