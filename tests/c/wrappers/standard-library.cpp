// Options reach into std::atomic and std::atomic_ref, for this caller alone.

// DEFINE: %{cxx} = %atomcxx -std=c++20 -Werror %s
// DEFINE: %{check} = -S -emit-llvm -o - | %tags | FileCheck %s --match-full-lines
// RUN: %{cxx} -O2 %{check}
// RUN: %{cxx} -O2 -g -stdlib=libc++ %{check}

// Unoptimised, the copies are there as functions, which no linker can swap.
// DEFINE: %{inlined} = opt -S -passes='forceattrs,function(sroa),cgscc(inline),function(sroa,instcombine<no-verify-fixpoint>,simplifycfg),globaldce' -inline-threshold=9999 -force-remove-attribute=optnone -force-remove-attribute=noinline
// RUN: %{cxx} -O0 -g -S -emit-llvm -o %t.ll
// RUN: %{inlined} %t.ll | %tags | FileCheck %s --match-full-lines
// RUN: grep '^define.*[.]atomcc[.]' %t.ll | not grep -v '^define internal'
// RUN: %{cxx} -O0 -stdlib=libc++ -S -emit-llvm -o - | %{inlined} | %tags | FileCheck %s --match-full-lines

// RUN: %{cxx} -O0 -g -o %t && %t
// RUN: %{cxx} -O2 -o %t && %t

#include <atomic>
#include <memory>
#include <vector>

void annotated(std::atomic<int> &a, int &plain, std::vector<std::atomic<long>> &many) {
#pragma clang atomic no_remote_memory(on)
  a.fetch_add(__LINE__, std::memory_order_relaxed); // CHECK-DAG: [[@LINE]]: no.remote.memory
  a |= __LINE__; // CHECK-DAG: [[@LINE]]: no.remote.memory
  a.exchange(__LINE__); // CHECK-DAG: [[@LINE]]: no.remote.memory
  std::atomic_fetch_sub(&a, __LINE__); // CHECK-DAG: [[@LINE]]: no.remote.memory
  many[0] += __LINE__; // CHECK-DAG: [[@LINE]]: no.remote.memory
  std::atomic_ref(plain).fetch_xor(__LINE__); // CHECK-DAG: [[@LINE]]: no.remote.memory
  const std::atomic_ref<int> ref(plain);
  {
#pragma clang atomic no_remote_memory(off) lowering(cas)
    ref -= __LINE__; // CHECK-DAG: [[@LINE]]: lowering=cas
    ++a; // CHECK-DAG: 1: lowering=cas
  }
}

void other_caller(std::atomic<int> &a) {
  a.fetch_add(__LINE__, std::memory_order_relaxed); // CHECK-DAG: [[@LINE]]: none
}

// RUN: %{cxx} -O2 -S -emit-llvm -o - | not grep skip.unchanged
// RUN: %{cxx} -O0 -stdlib=libc++ -S -emit-llvm -o - | not grep skip.unchanged
void bookkeeping(std::shared_ptr<int> &to, const std::shared_ptr<int> &from) {
#pragma clang atomic skip_unchanged(on)
  std::shared_ptr<int> copy = from;
  to = copy;
  to.reset();
  to = std::weak_ptr<int>(from).lock();
}

int main() {
  std::atomic<int> a{0};
  int plain = 0;
  std::vector<std::atomic<long>> many(1);
  annotated(a, plain, many);
  return !(a == 0 && plain == -4 && many[0] > 0);
}
