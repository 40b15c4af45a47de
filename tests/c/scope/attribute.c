// [[clang::atomic]] nests with the pragma as an equal, and wins over the command line.

// DEFINE: %{compile} = %atomcc %gfx90a -std=c23 -O1 -S -emit-llvm %s -o -
// RUN: %{compile} | %tags | FileCheck %s --match-full-lines
// RUN: %{compile} -fatomic=no_remote_memory:on | %tags | FileCheck %s --match-full-lines

#define ADD __atomic_fetch_add(p, __LINE__, __ATOMIC_RELAXED)

void attribute_inside(int *p) {
#pragma clang atomic no_remote_memory(off) no_fine_grained_memory(off)
  [[clang::atomic(no_remote_memory)]] {
    ADD; // CHECK: [[@LINE]]: amdgpu.no.remote.memory
  }
  [[clang::atomic(no_remote_memory)]] [[clang::atomic(no_fine_grained_memory)]] {
    ADD; // CHECK-NEXT: [[@LINE]]: amdgpu.no.fine.grained.memory
  }
  ADD; // CHECK-NEXT: [[@LINE]]: none
}

void pragma_inside(int *p) {
  [[clang::atomic(remote_memory, fine_grained_memory)]] {
    {
#pragma clang atomic no_fine_grained_memory(on)
      ADD; // CHECK-NEXT: [[@LINE]]: amdgpu.no.fine.grained.memory
    }
    ADD; // CHECK-NEXT: [[@LINE]]: none
  }
}
