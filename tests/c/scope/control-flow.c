// Scope is lexical, however control enters or leaves a block.

// DEFINE: %{check} = %x86 -S -emit-llvm %s -o - | opt -S -passes=sroa | %tags | FileCheck %s --match-full-lines
// RUN: %atomcc -O0 -Xclang -disable-O0-optnone %{check}
// RUN: %atomcc -O1 -g %{check}
// RUN: %atomcc -O2 %{check}
// RUN: %atomcc -O3 -g -fexceptions %{check}

int cell;
int opaque(int);
// The asm keeps the optimiser from merging one atomic with another.
#define ADD ({ int old = __atomic_fetch_add(&cell, __LINE__, __ATOMIC_RELAXED); __asm__("" :: "i"(__LINE__)); old; })

void nested(void) {
  ADD; // CHECK-DAG: [[@LINE]]: none
  {
#pragma clang atomic no_remote_memory(on) lowering(cas)
    ADD; // CHECK-DAG: [[@LINE]]: lowering=cas no.remote.memory
    {
#pragma clang atomic no_remote_memory(off) skip_unchanged(on)
#pragma clang atomic lowering(native) lowering(auto)
      ADD; // CHECK-DAG: [[@LINE]]: skip.unchanged
    }
    ADD; // CHECK-DAG: [[@LINE]]: lowering=cas no.remote.memory
  }
  ADD; // CHECK-DAG: [[@LINE]]: none
}

void switches(int n) {
  switch (ADD) { // CHECK-DAG: [[@LINE]]: none
#pragma clang atomic no_remote_memory(on)
  case 0:
    ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
    break;
  case 1: {
#pragma clang atomic no_fine_grained_memory(on)
    do {
      ADD; // CHECK-DAG: [[@LINE]]: no.fine.grained.memory no.remote.memory
    case 2:
      ADD; // CHECK-DAG: [[@LINE]]: no.fine.grained.memory no.remote.memory
    } while (opaque(n));
  }
  default:
    ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  }
  ADD; // CHECK-DAG: [[@LINE]]: none
}

void jumps(int n) {
  void *target = n ? &&inside : &&outside;
  if (opaque(0))
    goto inside;
  if (opaque(1))
    goto *target;
  {
#pragma clang atomic no_remote_memory(on)
    ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  inside:
    if (ADD) // CHECK-DAG: [[@LINE]]: no.remote.memory
      goto outside;
    return;
  }
outside:
  if (ADD) // CHECK-DAG: [[@LINE]]: none
    goto inside;
}

int loops(void) {
  for (; ADD; // CHECK-DAG: [[@LINE]]: none
       ADD) { // CHECK-DAG: [[@LINE]]: none
#pragma clang atomic no_remote_memory(on)
    if (opaque(0))
      continue;
    if (opaque(1))
      break;
    if (opaque(2))
      return ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  }
  return opaque(ADD); // CHECK-DAG: [[@LINE]]: none
}

// One atomic's operand holds a block with another atomic, and may be left by a jump.
void operands(void) {
#pragma clang atomic no_remote_memory(on)
  __atomic_fetch_add(({
#pragma clang atomic no_remote_memory(off) skip_unchanged(on)
    if (ADD) // CHECK-DAG: [[@LINE]]: skip.unchanged
      goto out;
    while (opaque(0))
      ADD; // CHECK-DAG: [[@LINE]]: skip.unchanged
    &cell;
  }), __LINE__, __ATOMIC_RELAXED); // CHECK-DAG: [[@LINE]]: no.remote.memory
out:;
}

void left_from_an_operand(void) {
  {
#pragma clang atomic no_remote_memory(on)
    __atomic_fetch_add(&cell, ({ if (opaque(0)) goto out; 1; }), __ATOMIC_RELAXED);
    return;
  }
out:
  ADD; // CHECK-DAG: [[@LINE]]: none
}

static void release(int *unused) { ADD; } // CHECK-DAG: [[@LINE]]: none

void declarations(void) {
#pragma clang atomic no_remote_memory(on)
  __attribute__((cleanup(release))) int guard = ADD; // CHECK-DAG: [[@LINE]]: no.remote.memory
  int list[] = {[1] = ADD}; // CHECK-DAG: [[@LINE]]: no.remote.memory
  int sized[ADD]; // CHECK-DAG: [[@LINE]]: no.remote.memory
  ADD ?: opaque(sizeof sized + list[1]); // CHECK-DAG: [[@LINE]]: no.remote.memory
  _Generic(0, int: ADD, default: 0); // CHECK-DAG: [[@LINE]]: no.remote.memory
}
