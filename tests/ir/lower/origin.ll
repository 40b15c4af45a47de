; A generic pointer of known origin is judged by its real space.

; RUN: atomtool lower %s --cpu sm_80 --remarks -o %t.ll 2>&1 | FileCheck %s
; RUN: llc -mcpu=sm_80 %t.ll -o - | FileCheck %s --check-prefix=PTX

target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [64 x float] undef

; CHECK: 'walk': atomic fadd f32 on shared memory became a CAS loop: {{.*}}ptxas makes a loop of the atom
; PTX-LABEL: walk(
; PTX:       atom.relaxed.cta.shared.add.f32
define void @walk(i1 %again) {
entry:
  br label %loop
loop:
  %p = phi ptr [ addrspacecast (ptr addrspace(3) @tile to ptr), %entry ], [ %next, %loop ]
  atomicrmw fadd ptr %p, float 1.0 syncscope("block") monotonic, !atomcc.keep.denormals !{}
  %next = getelementptr float, ptr %p, i64 1
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: 'either': atomic fadd f32 became a CAS loop
define ptx_kernel void @either(ptr %global, i1 %which) {
  %p = select i1 %which, ptr %global, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  atomicrmw fadd ptr %p, float 1.0 monotonic, !atomcc.keep.denormals !{}
  ret void
}

; CHECK: 'kernel': atomic add i32 on global memory
; CHECK: 'kernel': atomic add i32 on global memory
; CHECK: 'kernel': atomic add i32 became
; PTX-LABEL:   kernel(
; PTX-COUNT-2: atom.acquire.sys.global.add.u32
; PTX:         atom.acquire.sys.add.u32
define ptx_kernel void @kernel(ptr %direct, ptr readonly byval(ptr) %fixed, ptr byval(ptr) %changing) {
  atomicrmw add ptr %direct, i32 1 acquire
  %p = load ptr, ptr %fixed
  atomicrmw add ptr %p, i32 1 acquire
  store ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %changing
  %q = load volatile ptr, ptr %changing
  atomicrmw add ptr %q, i32 1 acquire
  ret void
}

; CHECK: 'function': atomic add i32 became
; CHECK: 'function': atomic add i32 on private memory became a plain access
define i32 @function(ptr %anywhere) {
  %own = alloca i32
  store i32 0, ptr %own
  %a = atomicrmw add ptr %anywhere, i32 1 monotonic
  %b = atomicrmw add ptr %own, i32 %a seq_cst
  ret i32 %b
}
