; Every finding is reported, and none needs a triple.

; RUN: not atomtool verify %s 2>&1 | FileCheck %s --implicit-check-not=error --implicit-check-not=warning

@fixed = constant i32 0

define void @malformed(ptr %p) {
; CHECK: error: in function 'malformed': !atomcc.skip.unchanged must be an empty node
  atomicrmw max ptr %p, i32 1 monotonic, !atomcc.skip.unchanged !{i1 false}
; CHECK: error: in function 'malformed': !amdgpu.no.remote.memory must be an empty node
  atomicrmw max ptr %p, i32 1 monotonic, !amdgpu.no.remote.memory !{!"yes"}
; CHECK: error: in function 'malformed': !atomcc.lowering must be !{!"native"} or !{!"cas"}
  atomicrmw max ptr %p, i32 1 monotonic, !atomcc.lowering !{!"fast"}
; CHECK: error: in function 'malformed': !atomcc.lowering must be
  atomicrmw max ptr %p, i32 1 monotonic, !atomcc.lowering !{null}
; CHECK: error: in function 'malformed': !atomcc.location must be !{!"file", i32 line, i32 column}
  atomicrmw max ptr %p, i32 1 monotonic, !atomcc.location !{i32 1, !"k.c", !{}}
; CHECK: error: in function 'malformed': !atomcc.keep.denormals contradicts
  atomicrmw fadd ptr %p, float 1.0 monotonic, !atomcc.keep.denormals !{}, !atomic.ignore.denormal.mode !{}
  ret void
}

define void @misplaced(ptr %p) !dbg !3 {
; CHECK: k.c:7:3: error: in function 'misplaced': !atomcc.no.remote.memory is only valid on atomicrmw
  load i32, ptr %p, !atomcc.no.remote.memory !{}, !dbg !4
; CHECK: error: in function 'misplaced': !amdgpu.no.fine.grained.memory is only valid on atomicrmw and cmpxchg
  add i32 1, 2, !amdgpu.no.fine.grained.memory !{}
; CHECK: error: in function 'misplaced': !atomcc.lowering is only valid on atomicrmw
  cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic, !atomcc.lowering !{!"cas"}, !amdgpu.no.remote.memory !{}
; CHECK: warning: in function 'misplaced': !atomcc.ignore.denormal.mode has no effect on an integer operation
  atomicrmw add ptr %p, i32 1 monotonic, !atomcc.ignore.denormal.mode !{}
; CHECK: warning: in function 'misplaced': !atomcc.skip.unchagned is unknown
  atomicrmw add ptr %p, i32 1 monotonic, !atomcc.skip.unchagned !{}
; CHECK: error: in function 'misplaced': invalid atomicrmw on a constant global
  atomicrmw add ptr @fixed, i32 1 monotonic
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "k.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "misplaced", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 7, column: 3, scope: !3)
