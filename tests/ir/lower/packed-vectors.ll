; Under packed, a vector add is the widest instructions that there are. The vector forms need memory
; that is known to be global, and flush the denormals of a float.

; RUN: atomtool lower %s --target nvptx64-nvidia-cuda --cpu sm_90 --features +ptx84 -o %t.ll
; RUN: llc -mcpu=sm_90 -mattr=+ptx84 %t.ll -o %t.ptx && FileCheck %s --check-prefix=PTX < %t.ptx
; RUN: %ptxas -c -arch=sm_90 %t.ptx -o %t.cubin

; PTX-LABEL: floats(
; PTX:       atom.acquire.sys.global.add.v4.f32
define <4 x float> @floats(ptr addrspace(1) %p, <4 x float> %v) {
  %old = atomicrmw fadd ptr addrspace(1) %p, <4 x float> %v acquire, !atomcc.packed !0
  ret <4 x float> %old
}

; PTX-LABEL: halves(
; PTX:       global.add.noftz.v4.f16x2
; PTX:       global.add.noftz.v2.bf16x2
define void @halves(ptr addrspace(1) %p, <8 x half> %v, <4 x bfloat> %w) {
  atomicrmw fadd ptr addrspace(1) %p, <8 x half> %v monotonic, !atomcc.packed !0, !atomcc.keep.denormals !0
  atomicrmw fadd ptr addrspace(1) %p, <4 x bfloat> %w monotonic, !atomcc.packed !0
  ret void
}

; PTX-LABEL:   doubles(
; PTX-COUNT-2: global.add.f64
define <2 x double> @doubles(ptr addrspace(1) %p, <2 x double> %v) {
  %old = atomicrmw fadd ptr addrspace(1) %p, <2 x double> %v monotonic, !atomcc.packed !0
  ret <2 x double> %old
}

; PTX-LABEL:   generic(
; PTX-COUNT-2: atom.relaxed.sys.add.f32
define void @generic(ptr %p, <2 x float> %v) {
  atomicrmw fadd ptr %p, <2 x float> %v monotonic, !atomcc.packed !0
  ret void
}

; PTX-LABEL: denormals(
; PTX:       cas.b64
define void @denormals(ptr addrspace(1) %p, <2 x float> %v) {
  atomicrmw fadd ptr addrspace(1) %p, <2 x float> %v monotonic, !atomcc.packed !0, !atomcc.keep.denormals !0
  ret void
}

; PTX-LABEL: whole(
; PTX:       cas.b32
define void @whole(ptr addrspace(1) %p, <2 x half> %v) {
  atomicrmw fadd ptr addrspace(1) %p, <2 x half> %v monotonic, !atomcc.annotated !0
  ret void
}

!0 = !{}
