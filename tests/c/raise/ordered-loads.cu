// On NVPTX an exchange may mean less than Clang writes: atomicCAS orders nothing, and a builtin's scope
// is dropped. A load of the cell goes only if the update, as it is meant, orders all that the load did.

// DEFINE: %{ir} = %atomcxx %cuda --cuda-device-only --offload-arch=sm_80 -fatomic=lowering:auto \
// DEFINE:   -S -emit-llvm %s -o -
// RUN: %{ir} -O0 | %python %S/Inputs/updates.py | FileCheck %s
// RUN: %{ir} -O2 | %python %S/Inputs/updates.py | FileCheck %s

#define FUNCTION(name) extern "C" __device__ void name(int *p, int v)
#define LOAD(order, scope) __scoped_atomic_load_n(p, __ATOMIC_##order, __MEMORY_SCOPE_##scope)
#define SWAP(new, order, scope)                                                                    \
  __scoped_atomic_compare_exchange_n(p, &old, new, false, __ATOMIC_##order, __ATOMIC_##order,      \
                                     __MEMORY_SCOPE_##scope)

// CHECK: first_load_acquires: load, syncscope("device") monotonic;
FUNCTION(first_load_acquires) {
  int old = LOAD(ACQUIRE, SYSTEM), assumed;
  do
    assumed = old, old = atomicCAS(p, assumed, assumed + v);
  while (old != assumed);
}

// CHECK: each_load_is_ordered: seq_cst;
FUNCTION(each_load_is_ordered) {
  int old;
  do
    old = LOAD(SEQ_CST, SYSTEM);
  while (atomicCAS(p, old, old + v) != old);
}

// CHECK: first_load_is_wider: load, syncscope("block") acquire;
FUNCTION(first_load_is_wider) {
  for (int old = LOAD(ACQUIRE, SYSTEM); !SWAP(old + v, ACQUIRE, WRKGRP);) {}
}

// CHECK: each_load_is_wider: acquire;
FUNCTION(each_load_is_wider) {
  int old;
  do
    old = LOAD(ACQUIRE, SYSTEM);
  while (!SWAP(old + v, RELAXED, WRKGRP));
}

// CHECK: option_narrows_both: syncscope("block") acquire
FUNCTION(option_narrows_both) {
#pragma clang atomic scope(block)
  int old;
  do
    old = LOAD(ACQUIRE, SYSTEM);
  while (atomicCAS(p, old, old + v) != old);
}

// CHECK: option_relaxes_only_the_exchange: load, acquire
FUNCTION(option_relaxes_only_the_exchange) {
#pragma clang atomic ordering(relaxed)
  int old;
  do
    old = LOAD(ACQUIRE, SYSTEM);
  while (!SWAP(old + v, SEQ_CST, SYSTEM));
}

// CHECK: early_exit_acquires: load, syncscope("device") monotonic
FUNCTION(early_exit_acquires) {
  for (int old = LOAD(ACQUIRE, DEVICE); old < v;) {
    int assumed = old;
    if ((old = atomicCAS(p, assumed, v)) == assumed)
      break;
  }
}

// CHECK: early_exit_is_wider: load, syncscope("device") acquire
FUNCTION(early_exit_is_wider) {
  for (int old = LOAD(ACQUIRE, SYSTEM); old < v && !SWAP(v, ACQUIRE, DEVICE);) {}
}

// CHECK: relaxed_exit_is_wider: load, syncscope("block") monotonic
FUNCTION(relaxed_exit_is_wider) {
  for (int old = LOAD(RELAXED, SYSTEM); old < v && !SWAP(v, RELAXED, WRKGRP);) {}
}

// CHECK: load_is_covered: acquire;
FUNCTION(load_is_covered) {
  for (int old = LOAD(ACQUIRE, SYSTEM); !SWAP(old + v, ACQUIRE, SYSTEM);) {}
}
