// Flang hands `omp atomic` to LLVM's OpenMP builder, which writes a CAS loop for a floating-point sum.

// RUN: mlir-translate --mlir-to-llvmir %s -o %t.ll
// RUN: grep cmpxchg %t.ll
// RUN: %atomcc %gfx90a -w -O2 -S %t.ll -o - -fatomic=no_fine_grained_memory:on,no_remote_memory:on \
// RUN:   | FileCheck %s --implicit-check-not=cmpswap
// CHECK: global_atomic_add_f64

// The raised update has no promise that the flag does not make.
// RUN: not %atomcc %gfx90a -w -O2 -S %t.ll -o %t.s -fatomic=lowering:native 2>&1 | FileCheck %s --check-prefix=NATIVE
// NATIVE: error: {{.*}}'deposit'{{.*}} lowering(native) cannot be met{{.*}} no_fine_grained_memory(on)

// RUN: atomtool lower --remarks --cpu gfx90a %t.ll -o %t.lowered.ll 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: atomic fadd f64 on global memory became a CAS loop

// IR can hold no pragma.
// RUN: atomtool explain %t.ll -- %gfx90a -w -O2 | FileCheck %s --check-prefix=HELP
// HELP: help: `-fatomic=no_fine_grained_memory:on` makes it a native instruction

module attributes {llvm.target_triple = "amdgcn-amd-amdhsa", llvm.data_layout = "e-p5:32:32-i64:64-A5-G1"} {
  llvm.func @deposit(%cell: !llvm.ptr<1>, %charge: f64) {
    omp.atomic.update %cell : !llvm.ptr<1> {
    ^bb0(%old: f64):
      %sum = llvm.fadd %old, %charge {fastmathFlags = #llvm.fastmath<contract>} : f64
      omp.yield(%sum : f64)
    }
    llvm.return
  }
}
