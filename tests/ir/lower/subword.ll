; A byte is updated through its word, which may reach past the end of its object.

; RUN: atomtool lower %s --features +a --remarks -o %t.ll 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: FileCheck %s --input-file %t.ll

target triple = "riscv64-unknown-linux-gnu"

@buffer = global [5 x i8] zeroinitializer

; REMARK: 'last_byte': atomic uinc_wrap i8 became a CAS loop: {{.*}}; the access is wider than the value
; REMARK: 'last_byte': atomic add i8 became an LL/SC loop: {{.*}}; the access is wider than the value
; REMARK: 'last_byte': atomic or i8 became a native instruction: {{.*}}; the access is wider than the value
; CHECK-LABEL: @last_byte(
; CHECK:         [[WORD:%.+]] = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -4)
; CHECK:         [[MASK:%.+]] = shl i32 255,
; CHECK:         [[OTHERS:%.+]] = xor i32 [[MASK]], -1
; CHECK:         [[SEEN:%.+]] = phi i32
; CHECK:         [[KEPT:%.+]] = and i32 [[SEEN]], [[OTHERS]]
; CHECK:         [[NEW:%.+]] = or i32 [[KEPT]],
; CHECK:         cmpxchg ptr [[WORD]], i32 [[SEEN]], i32 [[NEW]] monotonic monotonic, align 4, !atomcc.lowered !{{[0-9]+$}}
define void @last_byte(i8 %v) {
  %p = getelementptr i8, ptr @buffer, i64 4
  atomicrmw uinc_wrap ptr %p, i8 %v monotonic, !noalias !0
  atomicrmw add ptr %p, i8 %v monotonic
  atomicrmw or ptr %p, i8 %v monotonic
  ret void
}

; CHECK-LABEL: @aligned(
; CHECK-NOT:     {{ptrmask|shl}}
; CHECK:         cmpxchg ptr %p, i32
define void @aligned(ptr %p, half %v) {
  atomicrmw fadd ptr %p, half %v monotonic, align 4
  ret void
}

; A sanitizer would report the wider access, so the backend widens it later.
; CHECK-LABEL: @sanitized(
; CHECK:         cmpxchg ptr %p, i16
define void @sanitized(ptr %p, half %v) sanitize_address {
  atomicrmw fadd ptr %p, half %v monotonic
  ret void
}

; REMARK: 'zabha': atomic add i8 became a native instruction: Zabha has an instruction for it{{$}}
define void @zabha(ptr %p) "target-features"="+zabha" {
  atomicrmw add ptr %p, i8 1 monotonic
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
