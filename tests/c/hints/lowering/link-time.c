// Under -flto the hints stay metadata, in either format, and the link lowers them.
// DEFINE: %{lto} =
// DEFINE: %{build} = %atomcc %x86 -O2 %{lto} -c -DNAME=first %s -o %t.1.o \
// DEFINE:   && %atomcc %x86 -O2 %{lto} -fcache-hint-format=llvm23 -c -DNAME=second %s -o %t.2.o \
// DEFINE:   && llvm-dis %t.2.o -o - | FileCheck %s --check-prefix=IR --implicit-check-not=atomcc.hint \
// DEFINE:   && %atomcc %x86 -O2 %{lto} -fuse-ld=lld -shared -nostdlib %t.1.o %t.2.o -o %t.so \
// DEFINE:   && llvm-objdump -d %t.so | FileCheck %s
// REDEFINE: %{lto} = -flto
// RUN: %{build}
// REDEFINE: %{lto} = -flto=thin
// RUN: %{build}

// IR: store {{.*}} !mem.cache_hint
// IR: !"atomcc.cache_hint_format"

// CHECK: <first>:
// CHECK: movntps
// CHECK: sfence
// CHECK: <second>:
// CHECK: movntps
// CHECK: sfence
void NAME(float *data, long n) {
#pragma clang cache_hint store(data) reuse(none)
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}
