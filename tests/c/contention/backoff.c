// Each target waits with its own instruction, and only after a failed attempt.
// DEFINE: %{cc} = %atomcc -O2 -S -o - %s
// RUN: %{cc} %x86 | FileCheck %s --check-prefixes=CHECK,X86 -DSWAP=cmpxchg -DWAIT=pause
// RUN: %{cc} --target=aarch64-linux-gnu -march=armv8.1-a | FileCheck %s -DSWAP=cas -DWAIT=isb
// RUN: %{cc} --target=riscv64-linux-gnu | FileCheck %s -DSWAP=sc.w -DWAIT=pause
// RUN: %{cc} %gfx90a | FileCheck %s -DSWAP=cmpswap -DWAIT=s_sleep
// RUN: %{cc} %nvptx -march=sm_70 | tee %t.ptx | FileCheck %s -DSWAP=.cas -DWAIT=nanosleep
// RUN: %ptxas -arch=sm_70 %t.ptx -o %t.cubin
// RUN: %{cc} %x86 -O0 | FileCheck %s -DSWAP=cmpxchg -DWAIT=pause

// The flag asks for it too, and a pragma wins over the flag.
// RUN: %{cc} %x86 -fatomic=backoff:on | FileCheck %s --check-prefix=FLAG

// CHECK-LABEL: {{^(.visible .func )?}}in_pragma
// X86-NOT:     {{mov. \$|pause}}
// CHECK:       [[SWAP]]
// X86-NEXT:    jne
// X86-NEXT:    :
// X86-NEXT:    retq
// CHECK-DAG:   [[WAIT]]
// CHECK-DAG:   [[SWAP]]
void in_pragma(float *sum, float x) {
#pragma clang atomic backoff(on) lowering(cas)
  __atomic_fetch_add(sum, x, __ATOMIC_RELAXED);
}

// CHECK-LABEL: {{^(.visible .func )?}}outside
// CHECK-NOT:   [[WAIT]]
// FLAG-LABEL:  outside:
// FLAG:        pause
void outside(float *sum, float x) {
#pragma clang atomic lowering(cas)
  __atomic_fetch_add(sum, x, __ATOMIC_RELAXED);
}

// FLAG-LABEL: turned_off:
// FLAG-NOT:   pause
void turned_off(float *sum, float x) {
#pragma clang atomic backoff(off)
  __atomic_fetch_add(sum, x, __ATOMIC_RELAXED);
}
