; Features come from LLVM, also for a name that is another processor's alias.

; RUN: atomtool lower %s --remarks -o /dev/null --cpu cortex-a53 2>&1 | FileCheck %s --check-prefix=OLD
; RUN: atomtool lower %s --remarks -o /dev/null --cpu apple-a18 2>&1 | FileCheck %s --check-prefix=LSE

target triple = "aarch64-unknown-linux-gnu"

; OLD: atomic add i32 became an LL/SC loop
; LSE: atomic add i32 became a native instruction
define void @f(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  ret void
}
