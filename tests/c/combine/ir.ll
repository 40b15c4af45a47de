; An update is gathered over the loops that do not hold the mark of its source loop.

; RUN: split-file %s %t
; RUN: opt -load-pass-plugin=%plugin -passes=atomcc-combine -S %t/nest.ll \
; RUN:   | FileCheck %s --implicit-check-not=atomicrmw --implicit-check-not=llvm.annotation
; RUN: not atomtool verify %t/malformed.ll 2>&1 | FileCheck %s --check-prefix=BAD

; CHECK: outer:
; CHECK: atomicrmw add ptr %p, i32 %n monotonic
; CHECK: br {{.*}} label %outer
; BAD: !atomcc.combine must be !{} or !{i32 loop}

;--- nest.ll
target triple = "x86_64-unknown-linux-gnu"

define void @nest(ptr %p, i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %mark = call i32 @llvm.annotation.i32.p0(i32 7, ptr null, ptr null, i32 0)
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %old = atomicrmw add ptr %p, i32 1 monotonic, !atomcc.combine !{i32 7}
  %j.next = add i32 %j, 1
  %j.done = icmp eq i32 %j.next, %n
  br i1 %j.done, label %latch, label %inner
latch:
  %i.next = add i32 %i, 1
  %i.done = icmp eq i32 %i.next, %n
  br i1 %i.done, label %exit, label %outer
exit:
  ret void
}

;--- malformed.ll
define void @malformed(ptr %p) {
  %old = atomicrmw add ptr %p, i32 1 monotonic, !atomcc.combine !{!"seven"}
  ret void
}
