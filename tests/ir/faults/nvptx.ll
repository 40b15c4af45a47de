; RUN: atomtool lower %s --cpu sm_90 --features +ptx88 | llc -mcpu=sm_90 -mattr=+ptx88 -o %t.ptx
; RUN: FileCheck %s --input-file %t.ptx
; RUN: %ptxas -c -arch=sm_90 %t.ptx -o %t.o

target triple = "nvptx64-nvidia-cuda"

; LLVM 22 crashes on this.
; CHECK-LABEL: wide_exchange(
; CHECK:       fence.sc.sys;
; CHECK:       atom.acquire.sys.global.exch.b128
define i128 @wide_exchange(ptr addrspace(1) %p, i128 %v) {
  %old = atomicrmw xchg ptr addrspace(1) %p, i128 %v seq_cst
  ret i128 %old
}

; CHECK-LABEL: wide_loop(
; CHECK:       fence.sc.sys;
; CHECK:       atom.acquire.sys.global.cas.b128
define i128 @wide_loop(ptr addrspace(1) %p, i128 %v) {
  %old = atomicrmw add ptr addrspace(1) %p, i128 %v seq_cst
  ret i128 %old
}

; CHECK-LABEL: local_memory(
; CHECK-NOT:   atom.
; CHECK:       ld.local.b32
; CHECK-NOT:   {{atom\.|bra}}
; CHECK:       st.local.b32
define i32 @local_memory(ptr addrspace(5) %p, i32 %v) {
  %old = atomicrmw nand ptr addrspace(5) %p, i32 %v seq_cst
  ret i32 %old
}

; With none of our metadata an add keeps the permission that llc gives it, and a subtraction, whose
; denormals llc keeps, gains none.
; CHECK-LABEL: denormals(
; CHECK:       atom.global.add.f32
; CHECK:       atom.relaxed.gpu.global.cas.b32
; CHECK:       atom.global.add.f32
; CHECK:       atom.global.add.f64
define void @denormals(ptr addrspace(1) %p, float %v, double %w) {
  atomicrmw fadd ptr addrspace(1) %p, float %v syncscope("device") monotonic
  atomicrmw fsub ptr addrspace(1) %p, float %v syncscope("device") monotonic
  atomicrmw fsub ptr addrspace(1) %p, float %v syncscope("device") monotonic, !atomic.ignore.denormal.mode !{}
  atomicrmw fsub ptr addrspace(1) %p, double %w syncscope("device") monotonic
  ret void
}

; CHECK-LABEL: maximum(
; CHECK-DAG:   atom.global.max.s32
; CHECK-DAG:   atom.global.min.u32
define float @maximum(ptr addrspace(1) %p, float %v) {
  %old = atomicrmw fmax ptr addrspace(1) %p, float %v syncscope("device") monotonic
  ret float %old
}

; A packed add is atomic for each element only.
; CHECK-LABEL: vector(
; CHECK:       atom.relaxed.sys.cas.b32
define void @vector(ptr %p, <2 x half> %v) {
  atomicrmw fadd ptr %p, <2 x half> %v monotonic
  ret void
}
