; DEFINE: %{cpu} =
; DEFINE: %{check} = atomtool lower %s --cpu %{cpu} | llc -mcpu=%{cpu} | FileCheck %s --check-prefixes=ALL,%{cpu}
; REDEFINE: %{cpu} = gfx908
; RUN: %{check}
; REDEFINE: %{cpu} = gfx942
; RUN: %{check}
; REDEFINE: %{cpu} = gfx1100
; RUN: %{check}
; REDEFINE: %{cpu} = gfx1200
; RUN: %{check}
; REDEFINE: %{cpu} = gfx1250
; RUN: %{check}

target triple = "amdgcn-amd-amdhsa"

; LLVM 22 crashes on the first two from gfx1030 on, the second until gfx1200.
; ALL-LABEL: saturate:
; gfx1100:   flat_atomic_cmpswap_b32
; gfx1100:   ds_cmpstore_rtn_b32
; gfx1100:   global_atomic_csub_u32
; gfx1200:   flat_atomic_cmpswap_b32
; gfx1200:   ds_sub_clamp_rtn_u32
; gfx1200:   global_atomic_sub_clamp_u32
define i32 @saturate(ptr %flat, ptr addrspace(3) %lds, ptr addrspace(1) %global, i32 %v) {
  %a = atomicrmw usub_sat ptr %flat, i32 %v syncscope("agent") monotonic, !amdgpu.no.remote.memory !{}
  %b = atomicrmw usub_sat ptr addrspace(3) %lds, i32 %a monotonic
  %c = atomicrmw usub_sat ptr addrspace(1) %global, i32 %b monotonic, !amdgpu.no.remote.memory !{}
  ret i32 %c
}

; LLVM 22 crashes on each of these.
; ALL-LABEL: buffer:
; ALL:       buffer_atomic_cmpswap
; ALL:       buffer_atomic_swap
; ALL:       buffer_atomic_swap
define void @buffer(ptr addrspace(7) inreg %p, i32 %v, double %d, ptr %q) {
  atomicrmw uinc_wrap ptr addrspace(7) %p, i32 %v monotonic, !amdgpu.no.fine.grained.memory !{}
  atomicrmw xchg ptr addrspace(7) %p, double %d monotonic
  atomicrmw xchg ptr addrspace(7) %p, ptr %q monotonic
  ret void
}

; Other threads can reach gfx1250's private memory, and LLVM 22 crashes on a loop there.
; ALL-LABEL:  scratch:
; gfx942-NOT: atomic
; gfx942:     scratch_load_ushort
; gfx942-NOT: atomic
; gfx942:     scratch_store_short
; gfx1250:    flat_atomic_cmpswap_b32
define i16 @scratch(ptr addrspace(5) %p, i16 %v) {
  %old = atomicrmw and ptr addrspace(5) %p, i16 %v monotonic
  ret i16 %old
}

; ALL-LABEL: subtract:
; ALL:       global_atomic_add
; ALL-NOT:   cmpswap
define i32 @subtract(ptr addrspace(1) %p, i32 %v) {
  %old = atomicrmw sub ptr addrspace(1) %p, i32 %v syncscope("one-as") monotonic, !noalias.addrspace !{i32 5, i32 6}
  %new = atomicrmw add ptr addrspace(1) %p, i32 %old monotonic
  ret i32 %new
}

; ALL-LABEL: float_subtract:
; gfx908:    global_atomic_cmpswap
; gfx942:    global_atomic_add_f32
define float @float_subtract(ptr addrspace(1) %p, float %v) {
  %old = atomicrmw fsub ptr addrspace(1) %p, float %v monotonic, !amdgpu.no.fine.grained.memory !{}
  ret float %old
}

; ALL-LABEL:  maximum:
; gfx942-DAG: global_atomic_smax
; gfx942-DAG: global_atomic_umin
; gfx1100:    global_atomic_max_f32
define float @maximum(ptr addrspace(1) %p, float %v) {
  %old = atomicrmw fmax ptr addrspace(1) %p, float %v monotonic, !amdgpu.no.fine.grained.memory !{}
  ret float %old
}

; A packed add of 0 to the neighbour could change its bits: -0, or a signalling NaN.
; ALL-LABEL: half_add:
; ALL:       global_atomic_cmpswap
define half @half_add(ptr addrspace(1) %p, half %v) {
  %old = atomicrmw fadd ptr addrspace(1) %p, half %v monotonic, !amdgpu.no.fine.grained.memory !{}
  ret half %old
}

; Any spelling of a permission reaches the backend.
; ALL-LABEL: unused_add:
; ALL:       global_atomic_add_f32
; ALL-NOT:   cmpswap
define void @unused_add(ptr addrspace(1) %p, float %v) {
  atomicrmw fadd ptr addrspace(1) %p, float %v monotonic, !atomcc.no.fine.grained.memory !{}, !atomic.ignore.denormal.mode !{}
  ret void
}
