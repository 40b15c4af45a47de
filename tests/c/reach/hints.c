// `reach(calls)` takes a hint into the functions that are handed the name.

// RUN: %atomcc %x86 -Werror=ignored-pragmas -gline-tables-only -S -emit-llvm %s -o - | %hints | FileCheck %s --implicit-check-not=t.k

static void put(int *to, int *other) {
  *to = 1; // CHECK-DAG: [[@LINE]]: store.0 t.k=1
  *other = 2;
}
static void forward(int *to, int *other) { put(to + 1, other); }
static void get(int *from, int *to) { *to = *from; } // CHECK-DAG: [[@LINE]]: load.0 t.k=2
static void left_alone(int *to) { *to = 3; }

void by_the_hint(int *to, int *other) {
#pragma clang cache_hint store(to) t.k(1) reach(calls)
  forward(to, other);
}
void by_the_block(int *from, int *to) {
#pragma clang atomic reach(calls)
#pragma clang cache_hint load(from) t.k(2)
  get(from, to);
}
void by_neither(int *to) {
#pragma clang cache_hint store(to) t.k(3)
  left_alone(to);
  to[1] = 4; // CHECK-DAG: [[@LINE]]: store.0 t.k=3
}
