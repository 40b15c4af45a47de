; RUN: atomtool lower %s --cpu gfx1100 --remarks -o %t.ll 2>&1 | FileCheck %s
; RUN: llc -mcpu=gfx1100 %t.ll -o - | FileCheck %s --check-prefix=ASM

target triple = "amdgcn-amd-amdhsa"

; CHECK: 'no_promise': atomic fadd f32 on global memory became a CAS loop: the instruction may fail
; CHECK-SAME: no_fine_grained_memory(on) would remove the loop
; ASM-LABEL: no_promise:
; ASM:       global_atomic_cmpswap_b32
define float @no_promise(ptr addrspace(1) %p, float %v) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %v monotonic
  ret float %old
}

; CHECK: 'promised': atomic fadd f32 on global memory became a native instruction
; ASM-LABEL: promised:
; ASM:       global_atomic_add_f32
define float @promised(ptr addrspace(1) %p, float %v) {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %v monotonic, !amdgpu.no.fine.grained.memory !{}
  ret float %old
}

; CHECK: 'hopeless': atomic fadd f64 on global memory became a CAS loop: {{[^;]*$}}
define double @hopeless(ptr addrspace(1) %p, double %v) {
  %old = atomicrmw fadd ptr addrspace(1) %p, double %v monotonic
  ret double %old
}
