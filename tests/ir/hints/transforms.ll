; What each of LLVM's transforms does to a hint: with atomcc, and without.
; RUN: %atomcc %x86 -Wno-override-module -O2 -S -emit-llvm %s -o %t.ll
; RUN: %python %S/Inputs/inline_hints.py < %t.ll | FileCheck %s --implicit-check-not=HINT
; RUN: opt -O2 -S %s | %python %S/Inputs/inline_hints.py | FileCheck %s --check-prefix=STOCK
; RUN: %python %S/Inputs/costs_nothing.py %atomcc %s %x86 -Wno-override-module

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @both_hinted(
; CHECK: load i32, {{.*}} HINT 0: x.k=a{{$}}
; STOCK-LABEL: @both_hinted(
; STOCK: load i32, ptr %p, align 4{{$}}
define i32 @both_hinted(ptr %p) {
  %x = load i32, ptr %p, !mem.cache_hint !0
  %y = load i32, ptr %p, !mem.cache_hint !0
  %r = mul i32 %x, %y
  ret i32 %r
}

; A store that only alias analysis sees past leaves the merge to GVN.
; CHECK-LABEL: @both_hinted_far_apart(
; CHECK: load i32, {{.*}} HINT 0: x.k=a{{$}}
; CHECK-NOT: load
define i32 @both_hinted_far_apart(ptr noalias %p, ptr %q, i1 %c) {
  %x = load i32, ptr %p, !mem.cache_hint !0
  br i1 %c, label %then, label %join
then:
  store i32 %x, ptr %q
  br label %join
join:
  %y = load i32, ptr %p, !mem.cache_hint !0
  ret i32 %y
}

; CHECK-LABEL: @hinted_differently(
; CHECK: load i32, {{.*}} HINT 0: x.k={{[ab]$}}
define i32 @hinted_differently(ptr %p) {
  %x = load i32, ptr %p, !mem.cache_hint !0
  %y = load i32, ptr %p, !mem.cache_hint !1
  %r = mul i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: @first_hinted(
; CHECK: load i32, ptr %p, align 4{{$}}
define i32 @first_hinted(ptr %p) {
  %x = load i32, ptr %p, !mem.cache_hint !0
  %y = load i32, ptr %p
  %r = mul i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: @second_hinted(
; CHECK: load i32, ptr %p, align 4{{$}}
define i32 @second_hinted(ptr %p) {
  %x = load i32, ptr %p
  %y = load i32, ptr %p, !mem.cache_hint !0
  %r = mul i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: @hoisted_from_both_arms(
; CHECK: load i32, {{.*}} HINT 0: x.k={{[ab]$}}
; CHECK-NOT: load
define i32 @hoisted_from_both_arms(ptr %p, i1 %c) {
  br i1 %c, label %left, label %right
left:
  %x = load i32, ptr %p, !mem.cache_hint !0
  call void @opaque(i32 %x)
  ret i32 %x
right:
  %y = load i32, ptr %p, !mem.cache_hint !1
  ret i32 %y
}

; CHECK-LABEL: @retyped(
; CHECK: load float, {{.*}} HINT 0: x.k=a{{$}}
; STOCK-LABEL: @retyped(
; STOCK: load float, ptr %p, align 4{{$}}
define float @retyped(ptr %p) {
  %x = load i32, ptr %p, !mem.cache_hint !0
  %r = bitcast i32 %x to float
  ret float %r
}

; CHECK-LABEL: @speculated(
; CHECK: load i32, {{.*}} HINT 0: x.k=a{{$}}
; CHECK-NEXT: select
; STOCK-LABEL: @speculated(
; STOCK: load i32, ptr %p, align 4{{$}}
define i32 @speculated(ptr align 4 dereferenceable(4) %p, i1 %c) nofree nosync {
entry:
  br i1 %c, label %then, label %join
then:
  %x = load i32, ptr %p, !mem.cache_hint !0
  br label %join
join:
  %r = phi i32 [ %x, %then ], [ 0, %entry ]
  ret i32 %r
}

; The remainder loop keeps them too.
; CHECK-LABEL: @loop_vectorised(
; CHECK-COUNT-2: load <4 x float>, {{.*}} HINT 0: x.k=a{{$}}
; CHECK-COUNT-2: store <4 x float> {{.*}} HINT 0: x.k=b{{$}}
; CHECK: load float, {{.*}} HINT 0: x.k=a{{$}}
; CHECK: store float {{.*}} HINT 0: x.k=b{{$}}
; STOCK-LABEL: @loop_vectorised(
; STOCK: load <4 x float>, ptr %{{.*}}, align 4{{$}}
define void @loop_vectorised(ptr noalias %to, ptr noalias %from, i64 %n) "target-cpu"="x86-64" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds float, ptr %from, i64 %i
  %q = getelementptr inbounds float, ptr %to, i64 %i
  %x = load float, ptr %p, !mem.cache_hint !0
  %y = fmul float %x, 3.0
  store float %y, ptr %q, !mem.cache_hint !1
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @straight_line_vectorised(
; CHECK: load <2 x double>, {{.*}} HINT 0: x.k=a{{$}}
; CHECK: store <2 x double> {{.*}} HINT 0: x.k=b{{$}}
define void @straight_line_vectorised(ptr noalias %to, ptr noalias %from) {
  %from1 = getelementptr inbounds double, ptr %from, i64 1
  %to1 = getelementptr inbounds double, ptr %to, i64 1
  call void @triple(ptr %to, ptr %from)
  call void @triple(ptr %to1, ptr %from1)
  ret void
}

define internal void @triple(ptr %to, ptr %from) {
  %x = load double, ptr %from, !mem.cache_hint !0
  %y = fmul double %x, 3.0
  store double %y, ptr %to, !mem.cache_hint !1
  ret void
}

; CHECK-LABEL: @unrolled(
; CHECK-COUNT-3: store volatile i32 {{.*}} HINT 0: x.k=a{{$}}
define void @unrolled(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p, !mem.cache_hint !0
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @split_by_sroa(
; CHECK: load i64, {{.*}} HINT 0: x.k=b{{$}}
define i64 @split_by_sroa(ptr %p) {
  %copy = alloca [4 x i64]
  call void @llvm.memcpy(ptr align 8 %copy, ptr align 8 %p, i64 32, i1 false), !mem.cache_hint !3
  %field = getelementptr i64, ptr %copy, i64 2
  %r = load i64, ptr %field
  ret i64 %r
}

; CHECK-LABEL: @small_copy(
; CHECK: load i64, {{.*}} HINT 0: x.k=b{{$}}
; CHECK: store i64 {{.*}} HINT 0: x.k=a{{$}}
define void @small_copy(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 8, i1 false), !mem.cache_hint !3
  ret void
}

; The load's hint goes on the source and the store's on the destination, and no further.
; CHECK-LABEL: @loops_to_calls(
; CHECK-DAG: call void @llvm.memcpy{{.*}} %a, {{.*}} HINT 0: x.k=b; 1: x.k=a{{$}}
; CHECK-DAG: call void @llvm.memcpy{{.*}} %c, {{.*}} HINT 1: x.k=a{{$}}
; CHECK-DAG: call void @llvm.memcpy{{.*}} %e, {{.*}} HINT 0: x.k=b{{$}}
; CHECK-DAG: call void @llvm.memset{{.*}} %g, {{.*}} HINT 0: x.k=b{{$}}
define void @loops_to_calls(ptr noalias %a, ptr noalias %b, ptr noalias %c, ptr noalias %d,
                            ptr noalias %e, ptr noalias %f, ptr noalias %g, i64 %n) {
entry:
  %local = alloca i32
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %ai = getelementptr inbounds i32, ptr %a, i64 %i
  %bi = getelementptr inbounds i32, ptr %b, i64 %i
  %ci = getelementptr inbounds i32, ptr %c, i64 %i
  %di = getelementptr inbounds i32, ptr %d, i64 %i
  %ei = getelementptr inbounds i32, ptr %e, i64 %i
  %fi = getelementptr inbounds i32, ptr %f, i64 %i
  %gi = getelementptr inbounds i32, ptr %g, i64 %i
  %x = load i32, ptr %bi, !mem.cache_hint !0
  store i32 %x, ptr %local
  %x.again = load i32, ptr %local
  store i32 %x.again, ptr %ai, !mem.cache_hint !1
  %y = load i32, ptr %di, !mem.cache_hint !0
  store i32 %y, ptr %ci
  %z = load i32, ptr %fi
  store i32 %z, ptr %ei, !mem.cache_hint !1
  store i32 0, ptr %gi, !mem.cache_hint !1
  %next = add nuw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; Metadata of the carriers' kinds that was there before stays, and so does any value of a hint.
; CHECK-LABEL: @others_metadata(
; CHECK: load i32, {{.*}}!noalias !{{[0-9]+}}, !annotation !{{[0-9]+}}, !nosanitize !{{[0-9]+}} HINT 0: x.k=a{{$}}
; CHECK: store i32 {{.*}} HINT 0: x.byte=i8 -1, x.empty=, x.colon=8:1{{$}}
; CHECK: store i32 {{.*}} HINT 0: x.node=!{{[0-9]+$}}
; CHECK: atomicrmw {{.*}} HINT 0: x.k=a{{$}}
; CHECK: call void @takes_pointer({{.*}} HINT 0: x.k=a{{$}}
define void @others_metadata(ptr %p, ptr %q, ptr %r) {
  %x = load i32, ptr %p, !mem.cache_hint !0, !noalias !{!4}, !annotation !{!"theirs"}, !nosanitize !{}
  store i32 %x, ptr %q, !mem.cache_hint !{i32 0, !{!"x.byte", i8 -1, !"x.empty", !"", !"x.colon", !"8:1"}}
  store i32 %x, ptr %r, !mem.cache_hint !{i32 0, !{!"x.node", !{}}}
  atomicrmw add ptr %p, i32 1 monotonic, !mem.cache_hint !0
  call void @takes_pointer(i32 0, ptr %p), !mem.cache_hint !0
  ret void
}

declare void @opaque(i32)
declare void @takes_pointer(i32, ptr)

!0 = !{i32 0, !{!"x.k", !"a"}}
!1 = !{i32 0, !{!"x.k", !"b"}}
!3 = !{i32 0, !{!"x.k", !"a"}, i32 1, !{!"x.k", !"b"}}
!4 = !{!"scope", !{!"domain"}}
