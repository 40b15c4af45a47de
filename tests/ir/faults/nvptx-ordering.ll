; LLVM 22 drops the ordering and the scope of a native atomic, and the fence after a loop.

; DEFINE: %{lower} = atomtool lower %s --target nvptx64-nvidia-cuda --features +ptx88 --cpu
; RUN: %{lower} sm_90 | llc -mcpu=sm_90 -mattr=+ptx88 -o %t.ptx && %ptxas -c -arch=sm_90 %t.ptx -o %t.o
; RUN: FileCheck %s --input-file %t.ptx --check-prefixes=ALL,SM70,SM90 --implicit-check-not=fence.
; RUN: %{lower} sm_80 | llc -mcpu=sm_80 -mattr=+ptx88 -o %t.ptx && %ptxas -c -arch=sm_80 %t.ptx -o %t.o
; RUN: FileCheck %s --input-file %t.ptx --check-prefixes=ALL,SM70,SM80 --implicit-check-not=fence.
; RUN: %{lower} sm_60 | llc -mcpu=sm_60 -mattr=+ptx88 -o %t.ptx && %ptxas -c -arch=sm_60 %t.ptx -o %t.o
; RUN: FileCheck %s --input-file %t.ptx --check-prefixes=ALL,SM60 --implicit-check-not=membar.
; RUN: %{lower} sm_52 | llc -mcpu=sm_52 -mattr=+ptx88 -o %t.ptx && %ptxas -c -arch=sm_52 %t.ptx -o %t.o
; RUN: FileCheck %s --input-file %t.ptx --check-prefixes=SM52

; ALL-LABEL: seq_cst(
; SM70:      fence.sc.sys;
; SM70:      atom.acquire.sys.global.add.u32
; SM60:      membar.sys;
; SM60:      atom.sys.global.add.u32
; SM60:      membar.sys;
; SM52:      membar.sys;
; SM52:      atom.global.add.u32
; SM52:      membar.sys;
define i32 @seq_cst(ptr addrspace(1) %p, i32 %v) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 %v seq_cst
  ret i32 %old
}

; ALL-LABEL: one_way(
; SM70:      atom.acquire.gpu.max.s64
; SM70:      atom.release.cta.shared.add.f32
; SM60:      atom.gpu.max.s64
; SM60:      membar.gl;
; SM60:      membar.cta;
; SM60:      atom.cta.shared.add.f32
define void @one_way(ptr %p, ptr addrspace(3) %q, i64 %v) {
  atomicrmw max ptr %p, i64 %v syncscope("device") acquire
  atomicrmw fadd ptr addrspace(3) %q, float 1.0 syncscope("block") release
  ret void
}

; ALL-LABEL: relaxed(
; ALL:       atom.global.add.u32
; SM70:      atom.relaxed.sys.global.add.u32
; SM60:      atom.sys.global.add.u32
; ALL:       atom.global.xor.b32
define void @relaxed(ptr addrspace(1) %p, i32 %v) {
  atomicrmw add ptr addrspace(1) %p, i32 %v syncscope("device") monotonic
  atomicrmw sub ptr addrspace(1) %p, i32 %v monotonic
  atomicrmw xor ptr addrspace(1) %p, i32 %v syncscope("singlethread") seq_cst
  ret void
}

; Without clusters, the next wider scope does.
; ALL-LABEL: cluster(
; SM90:      atom.relaxed.cluster.global.exch.b64
; SM90:      atom.relaxed.cluster.global.cas.b32
; SM80:      atom.relaxed.gpu.global.exch.b64
; SM80:      atom.relaxed.gpu.global.cas.b32
define void @cluster(ptr addrspace(1) %p, i32 %v) {
  atomicrmw xchg ptr addrspace(1) %p, ptr null syncscope("cluster") monotonic
  atomicrmw nand ptr addrspace(1) %p, i32 %v syncscope("cluster") monotonic
  ret void
}

; ALL-LABEL: subword(
; SM70:      fence.sc.sys;
; SM70:      atom.acquire.sys.global.or.b32
; SM60:      membar.sys;
; SM60:      atom.sys.global.or.b32
; SM60:      membar.sys;
define i8 @subword(ptr addrspace(1) %p, i8 %v) {
  %old = atomicrmw or ptr addrspace(1) %p, i8 %v seq_cst
  ret i8 %old
}

; The fences stand outside the loop.
; ALL-LABEL: retry(
; SM70:      fence.sc.cta;
; SM60:      membar.cta;
; ALL:       [[LOOP:\$L__BB[0-9_]+]]:
; SM70:      atom.acquire.cta.global.cas.b32
; SM60:      atom.cta.global.cas.b32
; ALL:       bra [[LOOP]];
; SM60:      membar.cta;
define i32 @retry(ptr addrspace(1) %p, i32 %v) {
  %old = atomicrmw nand ptr addrspace(1) %p, i32 %v syncscope("block") seq_cst
  ret i32 %old
}

; ALL-LABEL: one_thread(
; ALL:       atom{{.*}}.cta.global.cas.b32
define i32 @one_thread(ptr addrspace(1) %p, i32 %v) {
  %old = atomicrmw nand ptr addrspace(1) %p, i32 %v syncscope("singlethread") monotonic
  ret i32 %old
}
