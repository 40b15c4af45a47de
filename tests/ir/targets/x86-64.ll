; RUN: atomtool lower %s --remarks -o %t.ll 2>&1 | FileCheck %s
; RUN: llc %t.ll -o - | FileCheck %s --check-prefix=ASM

target triple = "x86_64-unknown-linux-gnu"

; CHECK: 'unused': atomic or i32 became a native instruction
; ASM-LABEL: unused:
; ASM:       lock orl
define void @unused(ptr %p, i32 %v) {
  atomicrmw or ptr %p, i32 %v monotonic
  ret void
}

; CHECK-COUNT-3: 'one_bit': atomic {{or|and|xor}} i32 became a native instruction
; ASM-LABEL: one_bit:
; ASM:       lock btsl
; ASM:       lock btrl
; ASM:       lock btcl
define i32 @one_bit(ptr %p) {
  %a = atomicrmw or ptr %p, i32 4 monotonic
  %set = and i32 %a, 4
  %b = atomicrmw and ptr %p, i32 -9 monotonic
  %cleared = and i32 %b, 8
  %sum = add i32 %set, %cleared
  %bit = shl i32 1, %sum
  %c = atomicrmw xor ptr %p, i32 %bit monotonic
  %flipped = and i32 %c, %bit
  ret i32 %flipped
}

; CHECK: 'another_bit': atomic or i32 became a CAS loop
define i32 @another_bit(ptr %p) {
  %old = atomicrmw or ptr %p, i32 4 monotonic
  %bit = and i32 %old, 8
  ret i32 %bit
}

; CHECK: 'no_change': atomic or i32 became a native instruction
; ASM-LABEL: no_change:
; ASM-NOT:   cmpxchg
; ASM:       retq
define i32 @no_change(ptr %p) {
  %old = atomicrmw or ptr %p, i32 0 seq_cst
  ret i32 %old
}

; Each function has its own processor.
; CHECK: 'old': atomic add i128 became a library call
; CHECK: 'new': atomic add i128 became a CAS loop
; CHECK: 'without': atomic add i128 became a library call
define void @old(ptr %p) "target-cpu"="x86-64" {
  atomicrmw add ptr %p, i128 1 monotonic
  ret void
}
define void @new(ptr %p) "target-cpu"="znver4" {
  atomicrmw add ptr %p, i128 1 monotonic
  ret void
}
define void @without(ptr %p) "target-cpu"="znver4" "target-features"="-cx16" {
  atomicrmw add ptr %p, i128 1 monotonic
  ret void
}
