; A loop that atomcc built is not raised, so a second lowering changes nothing.

; RUN: atomtool lower --cpu sm_80 %s -o %t.ll && grep cmpxchg %t.ll
; RUN: atomtool lower --cpu sm_80 %t.ll | diff %t.ll -

target triple = "nvptx64-nvidia-cuda"

define float @greatest(ptr addrspace(1) %p, float %v) {
  %old = atomicrmw fmax ptr addrspace(1) %p, float %v syncscope("device") monotonic
  ret float %old
}
