// An operator on an _Atomic long double ends whatever the cell's padding holds. Clang's does not.

// DEFINE: %{run} = %s -Wno-atomic-alignment -pthread -latomic -o %t && timeout 20 %t | FileCheck %s
// RUN: %atomcc -O0 %{run}
// RUN: %atomcc -O2 %{run}
// RUN: %atomcc -O0 -mcx16 %{run}
// RUN: %atomcc -O2 -mcx16 %{run}

// RUN: not %atomcc -fatomic=lowering:native -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix NATIVE
// NATIVE: error: lowering(native) cannot be met: {{.*}} is a library call

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static _Atomic long double cell;

static void set_with_padding(long double number) {
  memset(&cell, 0xAB, sizeof cell);
  memcpy(&cell, &number, 10);
}

static void *count(void *unused) {
#pragma clang atomic no_remote_memory(on)
  for (int i = 0; i < 10000; i++)
    cell++;
  return unused;
}

int main(void) {
#pragma clang atomic no_remote_memory(on)
  set_with_padding(1);
  cell += 1;
  printf("%Lg\n", cell); // CHECK: {{^}}2{{$}}
  set_with_padding(3);
  printf("%Lg\n", cell *= 5); // CHECK-NEXT: {{^}}15{{$}}

  pthread_t other;
  set_with_padding(0);
  pthread_create(&other, 0, count, 0);
  count(0);
  pthread_join(other, 0);
  printf("%Lg\n", cell); // CHECK-NEXT: {{^}}20000{{$}}
}
