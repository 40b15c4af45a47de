// Each atomic gets one remark, lowered or not.

// RUN: %atomcc %x86 -O2 -c %s -o %t.o -Rpass=atomcc -Xclang -verify=expected,left
// RUN: %atomcc %x86 -O0 -c %s -o %t.o -Rpass=atomcc -Xclang -verify=expected,left
// RUN: %atomcc %x86 -O2 -c %s -o %t.o -Rpass=atomcc -Xclang -verify=expected,all -fatomic-lower=all
// RUN: %atomcc %x86 -O2 -c %s -o %t.o -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefix=YAML --input-file %t.yaml
// RUN: %atomcc --target=aarch64-linux-gnu -mno-outline-atomics -O2 -c %s -o %t.o -Rpass=atomcc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LLSC
// RUN: %atomcc --target=aarch64-linux-gnu -mno-outline-atomics -O0 -c %s -o %t.o -Rpass=atomcc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=O0
// RUN: %atomcc %nvptx -march=sm_80 -O2 -S %s -o %t.s -Rpass=atomcc 2>&1 | FileCheck %s --check-prefix=NVPTX

// YAML:      Pass: atomcc
// YAML-NEXT: Name: native
// YAML-NEXT: DebugLoc: {{.*}}remarks.c
// LLSC:  atomic add i32 is left to LLVM, which makes it an LL/SC loop
// O0:    atomic add i32 is left to LLVM, which makes it a CAS loop
// NVPTX: atomic add i32 is left to LLVM, which makes it a native instruction: {{.*}} LLVM 22 drops its ordering
int plain(int *p) {
  // left-remark@+2 {{atomic add i32 is left to LLVM, which makes it a native instruction}}
  // all-remark@+1 {{atomic add i32 became a native instruction}}
  return __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST);
}

void annotated(int *p, volatile int *device, int v) {
#pragma clang atomic skip_unchanged(on)
  // expected-remark@+1 {{atomic max i32 became a CAS loop: skip_unchanged loads first}}
  __atomic_fetch_max(p, v, __ATOMIC_RELAXED);
  // expected-remark@+1 {{skip_unchanged is not applied: it is not relaxed}}
  __atomic_fetch_max(p, v, __ATOMIC_RELEASE);
  // expected-remark@+1 {{skip_unchanged is not applied: it is volatile}}
  __atomic_fetch_max(device, v, __ATOMIC_RELAXED);
  // expected-remark@+1 {{skip_unchanged is not applied: it is not a minimum, maximum}}
  __atomic_fetch_xor(p, v, __ATOMIC_RELAXED);
}
