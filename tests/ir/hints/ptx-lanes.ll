; What is not one PTX access is split as its size and alignment allow, in the right order.
; RUN: atomtool lower %s --cpu sm_80 --features +ptx74 --remarks -o %t.ll 2> %t.remarks
; RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
; RUN: llc -mcpu=sm_80 -mattr=+ptx74 %t.ll -o %t.ptx
; RUN: FileCheck %s < %t.ptx
; RUN: %ptxas -arch=sm_80 %t.ptx -o %t.cubin

; Lowering again changes nothing.
; RUN: atomtool lower %t.ll --cpu sm_80 --features +ptx74 | diff %t.ll -

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: three_lanes(
; CHECK: ld.L1::evict_last.v2.b32 {[[X:%r[0-9]+]], [[Y:%r[0-9]+]]}, [
; CHECK: add.s64 [[FROM:%rd[0-9]+]], {{.*}}, 8;
; CHECK: ld.L1::evict_last.b32 [[Z:%r[0-9]+]], [[[FROM]]];
; CHECK: st.L1::evict_last.b32 [{{.*}}], [[X]];
; CHECK: add.s64 [[SECOND:%rd[0-9]+]], {{.*}}, 4;
; CHECK: st.L1::evict_last.b32 [[[SECOND]]], [[Y]];
; CHECK: add.s64 [[THIRD:%rd[0-9]+]], {{.*}}, 8;
; CHECK: st.L1::evict_last.b32 [[[THIRD]]], [[Z]];
define void @three_lanes(ptr %to, ptr %from) {
  %x = load <3 x float>, ptr %from, align 16, !mem.cache_hint !0
  store <3 x float> %x, ptr %to, align 4, !mem.cache_hint !0
  ret void
}

; CHECK-LABEL: odd_types(
; CHECK-COUNT-4: ld.L1::evict_last.b8
; CHECK: st.L1::evict_last.v2.b8
; CHECK: st.L1::evict_last.b8
; CHECK: ld.L1::evict_last.v2.b64
; CHECK: st.L1::evict_last.v2.b64
; CHECK: st.L1::evict_last.v4.b32
define void @odd_types(ptr %p, ptr %q, ptr %r, <8 x half> %h) {
  %packed = load i32, ptr %p, align 1, !mem.cache_hint !0
  %three = trunc i32 %packed to i24
  store i24 %three, ptr %q, align 4, !mem.cache_hint !0
  %pointers = load <2 x ptr>, ptr %r, align 16, !mem.cache_hint !0
  store <2 x ptr> %pointers, ptr %p, align 16, !mem.cache_hint !0
  store <8 x half> %h, ptr %r, align 16, !mem.cache_hint !0
  ret void
}

; CHECK-LABEL: copies(
; CHECK: ld.L2::128B.v2.b64
; CHECK: ld.L2::128B.b32
; CHECK: st.L1::evict_last.v2.b64
; CHECK: st.L1::evict_last.b32
; CHECK-COUNT-4: ld.L2::128B.b32
; CHECK-COUNT-4: st.L1::evict_last.b32
; CHECK: ld.L2::128B.b8
; CHECK: st.L1::evict_last.b8
; CHECK: st.L1::evict_last.v2.b64
define void @copies(ptr %to, ptr %from, i32 %n, i8 %byte) {
  call void @llvm.memmove(ptr align 16 %to, ptr align 16 %from, i64 20, i1 false), !mem.cache_hint !1
  call void @llvm.memcpy(ptr align 4 %to, ptr align 4 %from, i32 %n, i1 false), !mem.cache_hint !1
  call void @llvm.memset(ptr align 16 %to, i8 %byte, i64 4096, i1 false), !mem.cache_hint !0
  ret void
}

@tile = addrspace(3) global [4 x i32] undef

; CHECK-LABEL: dropped(
; CHECK-NOT: ::
define ptx_kernel void @dropped(ptr %p, ptr byval([4 x i32]) %parameter, i1 %c, i64 %n) {
; REMARK: 'dropped': cache hint nvvm.l1_eviction(last) on a store is dropped: the value is not a scalar or a vector
  store { i32, float } { i32 1, float 2.0 }, ptr %p, !mem.cache_hint !0
; REMARK-COUNT-3: is dropped: the pointer is to shared, local or constant memory
  %either = select i1 %c, ptr %p, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  %x = load i32, ptr %either, !mem.cache_hint !0
  %y = load i32, ptr %parameter, !mem.cache_hint !0
  %local = alloca [4 x i32]
  %cell = getelementptr i32, ptr %local, i64 %n
  store i32 %x, ptr %cell, !mem.cache_hint !0
  call void @llvm.memset(ptr %p, i8 0, i64 %n, i1 true), !mem.cache_hint !0
; REMARK: is dropped: the access is a call, or is masked
; REMARK-COUNT-2: is dropped: the ranges of a long memmove may overlap
  call void @llvm.memmove(ptr %p, ptr %local, i64 %n, i1 false), !mem.cache_hint !1
; REMARK: x86.locality(nontemporal) on a store is dropped: the key is for another target
; REMARK: acme.k(7) on a store is dropped: atomcc does not know the key
  store i32 %y, ptr %p, !mem.cache_hint !{i32 0, !{!"x86.locality", !"nontemporal", !"acme.k", i32 7}}
  ret void
}

; An atomic that atomcc has spelled out keeps its fence, ordering and scope.
; CHECK-LABEL: ordered(
; CHECK: fence.sc.sys;
; CHECK: mov.b64 [[POLICY:%rd[0-9]+]], 4660;
; CHECK: atom.acquire.sys.add.L2::cache_hint.u32 {{.*}}, [[POLICY]];
; REMARK: nvvm.l2_eviction(last) on an atomic update is dropped: an access takes one cache policy
; REMARK: nvvm.l2_cache_hint(4660) on an atomic update is applied
define void @ordered(ptr %p) {
  atomicrmw add ptr %p, i32 1 seq_cst,
      !mem.cache_hint !{i32 0, !{!"nvvm.l2_eviction", !"last", !"nvvm.l2_cache_hint", i64 4660}}
  ret void
}

!0 = !{i32 0, !2}
!1 = !{i32 0, !2, i32 1, !{!"nvvm.l2_prefetch_size", !"128B"}}
!2 = !{!"nvvm.l1_eviction", !"last"}
