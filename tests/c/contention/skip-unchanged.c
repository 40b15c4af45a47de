// On each target a load and a branch come before the write, for integers and for floats.
// DEFINE: %{cc} = %atomcc -O2 -S -o - %s -fatomic=skip_unchanged:on
// RUN: %{cc} %x86 | FileCheck %s -DLOAD='(%rdi)' -DBRANCH=j -DWRITE=cmpxchg
// RUN: %{cc} --target=aarch64-linux-gnu -march=armv8.1-a | FileCheck %s --check-prefix=LSE
// RUN: %{cc} --target=riscv64-linux-gnu | FileCheck %s --check-prefix=RISCV
// RUN: %{cc} %gfx90a | FileCheck %s -DLOAD=flat_load -DBRANCH=s_cbranch -DWRITE=flat_atomic
// RUN: %{cc} %nvptx -march=sm_80 | tee %t.ptx | FileCheck %s -DLOAD=ld.relaxed -DBRANCH=bra -DWRITE=atom.
// RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin

// CHECK-LABEL: of_integers
// CHECK:       [[LOAD]]
// CHECK:       [[BRANCH]]
// CHECK:       [[WRITE]]
// LSE:         ldr
// LSE:         b.
// LSE:         {{ld|st}}smax
// RISCV:       lw
// RISCV:       {{blt|bge}}
// RISCV:       amomax.w
void of_integers(int *cell, int x) { __atomic_fetch_max(cell, x, __ATOMIC_RELAXED); }

// CHECK:       of_floats
// CHECK:       [[LOAD]]
// CHECK:       [[BRANCH]]
// CHECK:       [[WRITE]]
// LSE-LABEL:   of_floats
// LSE:         fcmp
// LSE:         b.
// LSE:         cas
// RISCV-LABEL: of_floats
// RISCV:       flt.s
// RISCV:       {{beq|bne}}
// RISCV:       sc.w
void of_floats(float *cell, float x) { __atomic_fetch_min(cell, x, __ATOMIC_RELAXED); }
