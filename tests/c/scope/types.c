// The size of a variable-length array is code of the block that it is written in.

// RUN: %atomcc %x86 -std=gnu23 -O1 -Werror -S -emit-llvm %s -o - | %tags | FileCheck %s --match-full-lines
// RUN: %atomcc %x86 -std=gnu23 -Werror -g -S -emit-llvm %s -o - | %hints | FileCheck %s --check-prefix=HINT

typedef int Number;
#define ADD __atomic_fetch_add(p, __LINE__, __ATOMIC_RELAXED)

long sizes(int *p, const int *n, void *memory) {
  typedef int Outside[ADD]; // CHECK: [[@LINE]]: none
  {
#pragma clang atomic backoff(on)
#pragma clang cache_hint load(n) t.k(1)
    Outside outside;
    volatile Number array[ADD];        // CHECK-NEXT: [[@LINE]]: backoff
    Number(*pointer)[2][ADD] = memory; // CHECK-NEXT: [[@LINE]]: backoff
    typedef Number(*Row)[ADD + 1];     // CHECK-NEXT: [[@LINE]]: backoff
    typeof(int[ADD]) *of_type;         // CHECK-NEXT: [[@LINE]]: backoff
    typeof(pointer[ADD]) *of_value;    // CHECK-NEXT: [[@LINE]]: backoff
    memory = (Number(*)[ADD])memory + 1; // CHECK-NEXT: [[@LINE]]: backoff
    int(*hinted)[*n] = memory;           // HINT: [[@LINE]]: load.0 t.k=1
    return sizeof(Number[ADD]) +         // CHECK-NEXT: [[@LINE]]: backoff
           sizeof array + sizeof *pointer + sizeof *of_type + (long)(&array + 1);
  }
}
