; RUN: atomtool lower %s --target aarch64-linux-gnu --features +lse,+lsfe | llc -mattr=+lse,+lsfe \
; RUN:   | FileCheck %s --check-prefixes=ALL,LSFE
; RUN: atomtool lower %s --target aarch64-linux-gnu | llc | FileCheck %s --check-prefixes=ALL,LLSC
; RUN: atomtool lower %s --target riscv64-linux-gnu --features +a,+d,+zacas | llc -mattr=+a,+d,+zacas \
; RUN:   | FileCheck %s --check-prefixes=ALL,ZACAS
; RUN: atomtool lower %s --target riscv64-linux-gnu --features +zaamo,+zalrsc | llc -mattr=+zaamo,+zalrsc \
; RUN:   | FileCheck %s --check-prefixes=ALL,HALVES
; RUN: atomtool lower %s --target x86_64-linux-gnu | llc | FileCheck %s --check-prefixes=ALL,X86

; LLVM 22 crashes on these with LSFE.
; ALL-LABEL: vectors:
; LSFE:      cas w
; LSFE:      cas x
define void @vectors(ptr %p, <2 x half> %a, <2 x float> %b) {
  atomicrmw fadd ptr %p, <2 x half> %a monotonic
  atomicrmw fmax ptr %p, <2 x float> %b monotonic
  ret void
}

; So it does on this. Without LSE, the call must not stand inside the reservation.
; ALL-LABEL: quad:
; LSFE:      bl __addtf3
; LSFE:      casp
; LLSC-NOT:  ldxp
; LLSC:      bl __addtf3
; LLSC:      ldxp
; LLSC-NOT:  bl
; LLSC:      stxp
define fp128 @quad(ptr %p, fp128 %v) {
  %old = atomicrmw fadd ptr %p, fp128 %v monotonic
  ret fp128 %old
}

; LLVM 22 crashes on this everywhere.
; ALL-LABEL: quad_maximum:
; LSFE:      casp
; X86:       __atomic_compare_exchange
; ZACAS:     __atomic_compare_exchange
define fp128 @quad_maximum(ptr %p, fp128 %v) {
  %old = atomicrmw fmaximum ptr %p, fp128 %v monotonic
  ret fp128 %old
}

; ALL-LABEL: quad_vectors:
; ALL-COUNT-2: __unordtf2
define void @quad_vectors(ptr %p, <1 x fp128> %one, <2 x fp128> %two) {
  atomicrmw fmaximum ptr %p, <1 x fp128> %one seq_cst
  atomicrmw fminimum ptr %p, <2 x fp128> %two seq_cst
  ret void
}

; ALL-LABEL: subtract:
; LSFE:      fneg
; LSFE-NEXT: ldfadd
define float @subtract(ptr %p, float %v) {
  %old = atomicrmw fsub ptr %p, float %v monotonic
  ret float %old
}

; ALL-LABEL: maximum:
; LSFE:      ldfmaxnm
; LLSC:      ldxr
; ZACAS:     amocas.w
define float @maximum(ptr %p, float %v) {
  %old = atomicrmw fmax ptr %p, float %v monotonic
  ret float %old
}

; amocas.q would not take the lock that libatomic's loads and stores of the value take.
; ALL-LABEL: wide:
; ZACAS:     call __atomic_fetch_add_16
define i128 @wide(ptr %p, i128 %v) {
  %old = atomicrmw add ptr %p, i128 %v monotonic
  ret i128 %old
}

; ALL-LABEL: misaligned:
; ALL:       __atomic_compare_exchange
define i32 @misaligned(ptr %p, i32 %v) {
  %old = atomicrmw add ptr %p, i32 %v monotonic, align 2
  ret i32 %old
}

; LLVM 22 crashes on this with both halves of A, but not A itself.
; ALL-LABEL: word:
; ZACAS:     amoadd.w
; HALVES:    lr.w
define i32 @word(ptr %p, i32 %v) {
  %old = atomicrmw add ptr %p, i32 %v monotonic
  ret i32 %old
}
