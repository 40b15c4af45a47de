// A container's hint arrives in the machine code of a kernel, and of a lambda that a kernel calls.

// RUN: %atomcxx %cuda -O2 --cuda-device-only --offload-arch=sm_80 -nogpuinc -nogpulib -Werror -S %s -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin

#define DEVICE __attribute__((device))
#define GLOBAL __attribute__((global))

struct Box {
  double *__restrict p;
  long stride;
  DEVICE double &operator()(int i, int j) const { return p[i + j * stride]; }
};

// CHECK-LABEL: .entry direct(
// CHECK:       ld.global{{(.nc)?}}.L1::evict_first
// CHECK:       st.global.L1::evict_first
extern "C" GLOBAL void direct(Box to, Box from, int i) {
#pragma clang cache_hint load(from) store(to.p) reuse(none)
  to(i, 1) = from(i, 2);
}

template <class Body> DEVICE void for_each(int n, const Body &body) {
  for (int i = 0; i < n; i++)
    body(i);
}

// CHECK-LABEL: .entry captured(
// CHECK:       ld.global{{(.nc)?}}.L1::evict_last
extern "C" GLOBAL void captured(Box to, Box from, int n) {
  for_each(n, [=](int i) {
#pragma clang cache_hint load(from) reuse(high)
    to(i, 0) = from(i, 0);
  });
}
