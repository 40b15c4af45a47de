// Blocks that share one line, or one macro expansion, are told apart.

// RUN: %atomcc %x86 -O1 -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines
// RUN: %atomcc %x86 -E %s -o %t.i
// RUN: %atomcc %x86 -O1 -S -emit-llvm %t.i -o - | %tags | FileCheck %s --match-full-lines

int cell;
#define ADD(n) __atomic_fetch_add(&cell, n, __ATOMIC_RELAXED)
#define PRAGMA(text) _Pragma(#text)
#define WITH(options, ...) do { PRAGMA(clang atomic options) __VA_ARGS__; } while (0)
#define TWICE(statement) statement; statement
#define MIXED ADD(1); WITH(no_remote_memory(on), ADD(2); WITH(skip_unchanged(on), ADD(3))); ADD(4)

void macros(void) {
  MIXED;
  // CHECK:      1: none
  // CHECK-NEXT: 2: no.remote.memory
  // CHECK-NEXT: 3: no.remote.memory skip.unchanged
  // CHECK-NEXT: 4: none
  TWICE({ _Pragma("clang atomic lowering(cas)") ADD(5); } ADD(6));
  // CHECK-NEXT: 5: lowering=cas
  // CHECK-NEXT: 6: none
  // CHECK-NEXT: 5: lowering=cas
  // CHECK-NEXT: 6: none
}

// A pragma's words are not macros.
#define on off
void unexpanded(void) <%
#pragma clang atomic no_remote_memory(on)
  ADD(7); // CHECK-NEXT: 7: no.remote.memory
%>
