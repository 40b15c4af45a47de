// An interleaving access has no non-temporal form, so a hinted loop keeps its shuffles.
// DEFINE: %{compile} = %atomcc -ffreestanding -O2 -S %s -o -
// RUN: %{compile} --target=aarch64-linux-gnu | FileCheck %s --check-prefix=ARM --implicit-check-not=ld2 --implicit-check-not=st2
// RUN: %{compile} --target=riscv64-linux-gnu -march=rv64gcv_zihintntl | FileCheck %s --check-prefix=RISCV --implicit-check-not=seg2

// ARM: ldnp
// ARM: stnp
// RISCV:      ntl.all
// RISCV-NEXT: vl
// RISCV:      ntl.all
// RISCV-NEXT: vs
void swap_parts(float *restrict to, const float *restrict from, long n) {
#pragma clang cache_hint load(from) store(to) reuse(none)
  for (long i = 0; i < n; i++) {
    to[2 * i] = 2 * from[2 * i + 1];
    to[2 * i + 1] = from[2 * i] + 1;
  }
}
