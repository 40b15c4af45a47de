; Options outlive the optimiser, and what carries them does not show.

; DEFINE: %{flags} = %x86 -O2 -S -emit-llvm -fno-discard-value-names %s -o -
; RUN: %clang %{flags} | FileCheck %s --check-prefix=STOCK
; RUN: %atomcc %{flags} | FileCheck %s --implicit-check-not=carrier: --implicit-check-not=volatile
; RUN: %atomcc %{flags} -fatomic-lower=annotated | FileCheck %s --check-prefix=LOWERED

target triple = "x86_64-unknown-linux-gnu"

; STOCK-LABEL:   @different(
; STOCK:           atomicrmw add {{.*}} align 4{{$}}
; STOCK-NOT:       atomicrmw
; CHECK-LABEL:   @different(
; CHECK:           atomicrmw add {{.*}} align 4, !atomcc.lowering
; CHECK:           atomicrmw add {{.*}} align 4{{$}}
; LOWERED-LABEL: @different(
; LOWERED:         cmpxchg
; LOWERED:         atomicrmw add
define i32 @different(ptr %p, i1 %which) {
  br i1 %which, label %a, label %b
a:
  %x = atomicrmw add ptr %p, i32 1 monotonic, !atomcc.lowering !{!"cas"}
  br label %join
b:
  %y = atomicrmw add ptr %p, i32 1 monotonic
  br label %join
join:
  %old = phi i32 [ %x, %a ], [ %y, %b ]
  ret i32 %old
}

; Two with the same options still merge.
; STOCK-LABEL: @same(
; CHECK-LABEL: @same(
; CHECK-NEXT:  {{^[a-z]+}}:
; CHECK-NEXT:    atomicrmw max {{.*}} align 4, !mmra [[OWN:![0-9]+]], !atomcc.lowering {{![0-9]+}}, !atomcc.skip.unchanged
; CHECK-NEXT:    ret
define i32 @same(ptr %p, i1 %which) {
  br i1 %which, label %a, label %b
a:
  %x = atomicrmw max ptr %p, i32 1 monotonic, !atomcc.lowering !{!"cas"}, !atomcc.skip.unchanged !{}, !mmra !{!"own", !"tag"}
  br label %join
b:
  %y = atomicrmw max ptr %p, i32 1 monotonic, !atomcc.lowering !{!"cas"}, !atomcc.skip.unchanged !{}, !mmra !{!"own", !"tag"}
  br label %join
join:
  %old = phi i32 [ %x, %a ], [ %y, %b ]
  ret i32 %old
}

; A native operation stays the one that was written.
; STOCK-LABEL: @pinned(
; STOCK:         atomicrmw or
; CHECK-LABEL: @pinned(
; CHECK:         atomicrmw add ptr %p, i32 0
define i32 @pinned(ptr %p) {
  %old = atomicrmw add ptr %p, i32 0 monotonic, !atomcc.lowering !{!"native"}
  ret i32 %old
}

; CHECK: [[OWN]] = !{!"own", !"tag"}
