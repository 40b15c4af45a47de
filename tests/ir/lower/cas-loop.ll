; RUN: atomtool lower %s -o %t.ll
; RUN: FileCheck %s --input-file %t.ll
; RUN: opt -passes=verify %t.ll | llc -o /dev/null

target triple = "x86_64-unknown-linux-gnu"

; Success is judged on bits, so the loop ends on a cell that holds a NaN.
; CHECK-LABEL: @shape(
; CHECK-NEXT:    [[GUESS:%.+]] = load atomic i32, ptr %p syncscope("singlethread") monotonic, align 8, !dbg [[AT:![0-9]+]], !tbaa
; CHECK-NEXT:    br label %atomic.loop, !dbg [[AT]]
; CHECK:       atomic.loop:
; CHECK-NEXT:    [[SEEN:%.+]] = phi i32 [ [[GUESS]], %0 ], [ [[FOUND:%.+]], %atomic.loop ]
; CHECK-NEXT:    [[OLD:%.+]] = bitcast i32 [[SEEN]] to float
; CHECK-NEXT:    [[SUM:%.+]] = fadd float [[OLD]], %v, !dbg [[AT]]
; CHECK-NEXT:    [[NEW:%.+]] = bitcast float [[SUM]] to i32
; CHECK-NEXT:    [[PAIR:%.+]] = cmpxchg volatile ptr %p, i32 [[SEEN]], i32 [[NEW]] syncscope("singlethread") acq_rel monotonic, align 8, !dbg [[AT]], !tbaa {{![0-9]+}}, !mmra {{![0-9]+}}, !atomcc.lowered {{![0-9]+$}}
; CHECK-NEXT:    [[FOUND]] = extractvalue { i32, i1 } [[PAIR]], 0
; CHECK-NEXT:    [[DONE:%.+]] = extractvalue { i32, i1 } [[PAIR]], 1
; CHECK-NEXT:    br i1 [[DONE]], label %atomic.done, label %atomic.loop
; CHECK:       atomic.done:
; CHECK-NEXT:    %old = bitcast i32 [[FOUND]] to float
; CHECK-NEXT:    ret float %old
define float @shape(ptr %p, float %v) !dbg !3 {
  %old = atomicrmw volatile fadd ptr %p, float %v syncscope("singlethread") acq_rel, align 8, !dbg !4, !tbaa !5, !mmra !{!"a", !"b"}, !atomcc.annotated !{}
  ret float %old
}

; The first two give the number when one side is a NaN, and the others the NaN.
; CHECK-LABEL: @nans(
; CHECK:         call double @llvm.maxnum.f64(
; CHECK:         call double @llvm.minnum.f64(
; CHECK:         call double @llvm.maximum.f64(
; CHECK:         call double @llvm.minimum.f64(
define void @nans(ptr %p, double %v) {
  atomicrmw fmax ptr %p, double %v monotonic
  atomicrmw fmin ptr %p, double %v monotonic
  atomicrmw fmaximum ptr %p, double %v monotonic
  atomicrmw fminimum ptr %p, double %v monotonic
  ret void
}

; CHECK-LABEL: @in_a_loop(
; CHECK:         %sum = phi i32 [ 0, %entry ], [ %b, %[[LATCH:atomic.done[0-9]*]] ]
; CHECK:       {{^}}[[LATCH]]:
; CHECK-NEXT:    br i1 %again, label %loop, label %exit, !llvm.loop
define i32 @in_a_loop(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %b, %loop ]
  %a = atomicrmw nand ptr %p, i32 %sum monotonic
  %b = atomicrmw umax ptr %p, i32 %a monotonic
  br i1 %again, label %loop, label %exit, !llvm.loop !8
exit:
  ret i32 %b
}

; CHECK-LABEL: @strict(
; CHECK:         call float @llvm.experimental.constrained.fadd.f32(
define void @strict(ptr %p, float %v) strictfp {
  atomicrmw fadd ptr %p, float %v monotonic
  atomicrmw fmax ptr %p, float %v monotonic, !atomcc.skip.unchanged !{}
  ret void
}

; CHECK-LABEL: @forced(
; CHECK:         cmpxchg ptr %p, ptr {{%.+}}, ptr %q seq_cst monotonic
define ptr @forced(ptr %p, ptr %q) {
  %old = atomicrmw xchg ptr %p, ptr %q seq_cst, !atomcc.lowering !{!"cas"}
  ret ptr %old
}

; An atomic load of 128 bits would be a second compare-and-swap.
; CHECK-LABEL: @wide(
; CHECK-NEXT:    [[GUESS:%.+]] = load i128, ptr %p, align 16, !nosanitize
; CHECK-NEXT:    freeze i128 [[GUESS]]
define void @wide(ptr %p) "target-features"="+cx16" {
  atomicrmw add ptr %p, i128 1 monotonic
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "k.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "shape", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 7, column: 3, scope: !3)
!5 = !{!6, !6, i64 0}
!6 = !{!"float", !7, i64 0}
!7 = !{!"root"}
!8 = distinct !{!8}
