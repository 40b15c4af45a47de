// Assembly that is not volatile on a CPU, where LLVM also takes it out of loops.
// RUN: %atomcc -O2 -fatomic-lower=all -Xclang -verify=quiet %s -o %t && %t
// RUN: %atomcc -O2 -Xclang -verify %s -o %t && not %t
// RUN: %clang -O2 -c -flto -D__ATOMCC__ %s -o %t.stock.o
// RUN: %atomcc -O2 -c -flto %s -o %t.o && cmp %t.stock.o %t.o
// IR input is repaired too.
// RUN: %clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %atomcc -O2 -fatomic-lower=all %t.ll -o %t && %t
// quiet-no-diagnostics

__attribute__((noinline)) int count(int *cell, int n) {
  int sum = 0, old;
  for (int i = 0; i < n; i++) {
    // expected-warning@+1 {{Clang 22 moves it out of its loop}}
    __asm__("lock; xaddl %0, (%1)" : "=r"(old) : "r"(cell), "0"(1));
    sum += old ^ i;
  }
  // LLVM knows that this one writes.
  __asm__("lock; xaddl %0, %1" : "=r"(old), "+m"(*cell) : "0"(1));
  return sum;
}

int cell;
volatile int rounds = 10, sink;

int main(void) {
  sink = count(&cell, rounds);
  return *(volatile int *)&cell != 11;
}
