; A vector store streams only at an aligned address, and a loop first runs up to one.
; RUN: atomtool lower %s | FileCheck %s --check-prefix=LOWER
; RUN: %atomcc %x86 -Wno-override-module -O2 -fno-unroll-loops -fno-discard-value-names \
; RUN:   -fatomic-lower=annotated -S -emit-llvm %s -o - | FileCheck %s --check-prefix=LOOP

target triple = "x86_64-unknown-linux-gnu"

; LOWER-LABEL: @stores(
; LOWER-NEXT: store <4 x float> %v, ptr %p, align 16, !nontemporal
; LOWER-NEXT: [[ADDRESS:%.*]] = ptrtoint ptr %q to i64
; LOWER-NEXT: [[EXCESS:%.*]] = and i64 [[ADDRESS]], 15
; LOWER-NEXT: [[ALIGNED:%.*]] = icmp eq i64 [[EXCESS]], 0
; LOWER-NEXT: br i1 [[ALIGNED]], label %stream.aligned, label %stream.unaligned
; LOWER: stream.aligned:
; LOWER-NEXT: store <4 x float> %v, ptr %q, align 16, !nontemporal
; LOWER: stream.unaligned:
; LOWER-NEXT: store <4 x float> %v, ptr %q, align 4{{$}}
; LOWER: store i16 0, ptr %p, align 2, !mem.cache_hint
define void @stores(ptr %p, ptr %q, <4 x float> %v) {
  store <4 x float> %v, ptr %p, align 16, !mem.cache_hint !0
  store <4 x float> %v, ptr %q, align 4, !mem.cache_hint !0
  store i16 0, ptr %p, !mem.cache_hint !0
  ret void
}

; LOOP-LABEL: @loop(
; LOOP: and i64 {{.*}}, 15
; LOOP: peel.step:
; LOOP: store i32 {{.*}}, align 4{{$}}
; LOOP: store <4 x i32> {{.*}}, align 16, !nontemporal
define void @loop(ptr %p, i32 %n) "target-cpu"="x86-64" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %cell, !mem.cache_hint !0
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!0 = !{i32 0, !{!"x86.locality", !"nontemporal"}}
