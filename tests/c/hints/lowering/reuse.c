// One source for every target: the keys that `reuse` becomes, the instruction, and the remark.
// DEFINE: %{flags} =
// DEFINE: %{prefix} =
// DEFINE: %{check} = %atomcc %{flags} -O2 -S -emit-llvm %s -o %t.ll \
// DEFINE:   && %atomcc %{flags} -O2 -Rpass=atomcc -fno-caret-diagnostics -S %s -o %t.s 2> %t.log \
// DEFINE:   && cat %t.ll %t.log %t.s | FileCheck %s --check-prefix=%{prefix}

void stream(long *restrict to, const long *restrict from, const long *table, long n) {
#pragma clang cache_hint load(from) store(to) reuse(none)
#pragma clang cache_hint load(table) reuse(high)
  for (long i = 0; i < n; i++)
    to[i] = from[i] + *table;
}

// REDEFINE: %{flags} = %x86
// REDEFINE: %{prefix} = X86
// RUN: %{check}
// X86-DAG: !{!"x86.locality", !"nontemporal"}
// X86-DAG: !{!"x86.locality", !"temporal"}
// X86-DAG: reuse.c:12:13: remark: cache hint x86.locality(nontemporal) on a load is dropped: x86 has no streaming load
// X86-DAG: reuse.c:12:11: remark: cache hint x86.locality(nontemporal) on a store is applied
// X86-DAG: reuse.c:12:23: remark: cache hint x86.locality(temporal) on a load is applied
// X86: movnt{{dq|ps}}

// REDEFINE: %{flags} = --target=aarch64-linux-gnu
// REDEFINE: %{prefix} = ARM
// RUN: %{check}
// ARM: !{!"aarch64.locality", !"nontemporal"}
// ARM-DAG: on a load is dropped: LLVM 22 picks ldnp only for 32 bytes or more
// ARM-DAG: on a store is applied
// ARM: stnp d

// REDEFINE: %{flags} = --target=riscv64-linux-gnu -march=rv64gc_zihintntl
// REDEFINE: %{prefix} = RISCV
// RUN: %{check}
// RISCV: !{!"riscv.locality", !"ntl_all"}
// RISCV: c.ntl.all
// RISCV-NEXT: ld
// RISCV: c.ntl.all
// RISCV-NEXT: sd

// REDEFINE: %{flags} = --target=riscv64-linux-gnu -march=rv64gcv_zihintntl
// REDEFINE: %{prefix} = RISCV-VECTOR
// RUN: %{check}
// RISCV-VECTOR: c.ntl.all
// RISCV-VECTOR-NEXT: vl
// RISCV-VECTOR: c.ntl.all
// RISCV-VECTOR-NEXT: vs

// REDEFINE: %{flags} = --target=riscv64-linux-gnu -march=rv64gc
// REDEFINE: %{prefix} = RISCV-OLD
// RUN: %{check}
// RISCV-OLD: on a store is dropped: it needs the Zihintntl extension
// RISCV-OLD-NOT: ntl.all

// REDEFINE: %{flags} = %gfx942
// REDEFINE: %{prefix} = AMD
// RUN: %{check}
// AMD: !{!"amdgpu.locality", !"nontemporal"}
// AMD: flat_load_dwordx2 {{.*}} nt
// AMD: flat_store_dwordx2 {{.*}} nt

// REDEFINE: %{flags} = %nvptx -march=sm_80
// REDEFINE: %{prefix} = PTX
// RUN: %{check}
// PTX-DAG: !{!"nvvm.l1_eviction", !"first", !"nvvm.l2_eviction", !"first"}
// PTX-DAG: !{!"nvvm.l1_eviction", !"last", !"nvvm.l2_eviction", !"last"}
// PTX: ld.L1::evict_last.L2::cache_hint.b64
// PTX: ld.L1::evict_first.L2::cache_hint.b64
// PTX: st.L1::evict_first.L2::cache_hint.b64
