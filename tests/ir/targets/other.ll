; On an architecture with no rules an atomic is left alone, and a restriction is an error.

; RUN: atomtool lower %s --remarks 2>&1 | FileCheck %s
; RUN: sed "s/annotated !{}/lowering !{!\"cas\"}/" %s | not atomtool lower - 2>&1 | FileCheck %s --check-prefix=ERROR

target triple = "powerpc64le-unknown-linux-gnu"

; CHECK: atomic nand is left to LLVM: atomcc has no rules for the target 'powerpc64le-unknown-linux-gnu'
; CHECK: atomicrmw nand
; ERROR: error: in function 'f': the lowering option cannot be met
define void @f(ptr %p) {
  atomicrmw nand ptr %p, i32 1 monotonic, !atomcc.annotated !{}
  ret void
}
