; RUN: not atomtool verify %s --target amdgcn-amd-amdhsa 2>&1 \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AMDGPU --implicit-check-not=error
; RUN: not atomtool verify %s --target nvptx64-nvidia-cuda 2>&1 \
; RUN:   | FileCheck %s --check-prefixes=CHECK,NVPTX --implicit-check-not=error
; RUN: not atomtool verify %s --target x86_64-linux-gnu 2>&1 \
; RUN:   | FileCheck %s --check-prefix=X86 --implicit-check-not=error
; RUN: atomtool verify %s 2>&1 | count 0

@tile = addrspace(3) global i32 undef

define void @writes(ptr addrspace(4) %p) {
  load i32, ptr addrspace(4) %p
; CHECK: error: in function 'writes': invalid store on constant memory
  store i32 0, ptr addrspace(4) %p
  %generic = addrspacecast ptr addrspace(4) %p to ptr
; CHECK: error: in function 'writes': invalid cmpxchg on constant memory
  cmpxchg ptr %generic, i32 0, i32 1 monotonic monotonic
; CHECK: error: in function 'writes': invalid write on constant memory
  call void @llvm.memset(ptr %generic, i8 0, i64 4, i1 false)
  ret void
}

define void @sizes(ptr %p) {
  store <8 x i64> zeroinitializer, ptr %p, align 1
; CHECK: error: in function 'sizes': invalid atomic load on generic memory: the processor has no atomic of this size
  load atomic i128, ptr %p acquire, align 16
; CHECK: error: in function 'sizes': invalid atomic store on generic memory: a GPU atomic must be aligned
  store atomic i64 0, ptr %p release, align 4
  ret void
}

define void @casts(ptr addrspace(1) %global, ptr %generic) {
  addrspacecast ptr %generic to ptr addrspace(3)
; CHECK: error: in function 'casts': invalid addrspacecast from global to shared memory
  addrspacecast ptr addrspace(1) %global to ptr addrspace(3)
; CHECK: error: in function 'casts': invalid addrspacecast from shared to global memory
  load i32, ptr addrspace(1) addrspacecast (ptr addrspace(3) @tile to ptr addrspace(1))
; NVPTX: error: in function 'casts': invalid addrspacecast from global to constant memory
  addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  ret void
}

define void @scopes() {
; AMDGPU: error: in function 'scopes': unknown sync scope "block"
; X86: error: in function 'scopes': unknown sync scope "block"
  fence syncscope("block") acquire
  fence syncscope("singlethread") acquire
  ret void
}
