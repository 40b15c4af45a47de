// A call to a library is called that, with what would inline it; and that does inline it.

// DEFINE: %{why} = %python %S/Inputs/fields.py function lowering reason | FileCheck %s --check-prefix
// DEFINE: %{explain} = atomtool explain %s --format json -- -O2 -w
// DEFINE: %{arm} = --target=aarch64-linux-gnu -moutline-atomics
// RUN: %{explain} %x86 | %{why} PLAIN
// RUN: %{explain} %x86 -mcx16 | %{why} CX16
// RUN: %{explain} %{arm} | %{why} ARM
// RUN: %atomcc -O2 %x86 -mcx16 -DALIGN=16 -S %s -o - | not grep __atomic_
// RUN: %atomcc -O2 %{arm} -mcpu=neoverse-n1 -DALIGN=16 -S %s -o - | not grep -e __atomic_ -e __aarch64_

#ifndef ALIGN
#define ALIGN 8
#endif

typedef struct {
  _Alignas(ALIGN) void *node;
  unsigned long tag;
} Head;

// PLAIN: push source-loop {{.*}}calls libatomic{{.*}}alignas(16) on its type and -mcx16 would inline it
// CX16:  push source-loop {{.*}}calls libatomic{{.*}}alignas(16) on its type would inline it
void push(Head *top, Head seen, void *node) {
  Head next;
  do
    next = (Head){node, seen.tag + 1};
  while (!__atomic_compare_exchange(top, &seen, &next, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

// PLAIN: wide libcall it calls libatomic{{.*}}; -mcx16 would inline it
// CX16:  wide cas the processor has no instruction for this operation and type{{$}}
void wide(__int128 *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }

// ARM: word libcall it calls an outline atomic{{.*}}an -mcpu or -march with LSE would inline it
void word(int *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }
