// The routines need no library, and make system calls only in hosted code for
// Linux.

// RUN: %S/Inputs/run-everywhere %s %t -nostdlib -mno-outline-atomics -w
// RUN: llvm-objdump -d %t | grep -c ecall | FileCheck %s --check-prefix=HOSTED
// HOSTED-NOT: {{^1$}}
// RUN: %S/Inputs/run-everywhere %s %t -nostdlib -mno-outline-atomics -w -ffreestanding
// RUN: llvm-objdump -d %t | grep -c ecall | FileCheck %s --check-prefix=ONLY-EXIT
// ONLY-EXIT: {{^1$}}

// DEFINE: %{flags} =
// DEFINE: %{symbols} = %atomcc -O2 -fverify-intermediate-code -DLIBRARY -nostdlibinc %{flags} -c %s -o %t.o \
// DEFINE:   && llvm-nm -S %t.o | FileCheck %s --implicit-check-not=' U '
// CHECK-DAG: __atomcc_combine_gather.add.i32.
// CHECK-DAG: U {{_?}}watch

// REDEFINE: %{flags} = %x86 -ffreestanding -mcmodel=kernel -fno-pic -mno-red-zone -mgeneral-regs-only
// RUN: %{symbols} && llvm-objdump -d %t.o | not grep -E 'xmm|syscall'
// REDEFINE: %{flags} = --target=x86_64-linux-gnux32
// RUN: %{symbols}
// REDEFINE: %{flags} = --target=arm64-apple-macos
// RUN: %{symbols}
// REDEFINE: %{flags} = --target=x86_64-pc-windows-msvc
// RUN: %{symbols}

// With no operating system there is one slot of 18 KiB.
// REDEFINE: %{flags} = --target=riscv32-none-elf -march=rv32ima
// RUN: %{symbols} --check-prefixes=CHECK,SMALL
// REDEFINE: %{flags} = --target=aarch64-none-elf -mstrict-align
// RUN: %{symbols} --check-prefixes=CHECK,SMALL
// SMALL-DAG: 00004840 V __atomcc_combine_pool.

// That build runs too.
// RUN: %atomcc --target=x86_64-none-elf -nostdlibinc -O2 -c %s -o %t.o
// RUN: %clang %x86 -static -nostdlib -fuse-ld=lld %t.o %S/Inputs/watch.c -o %t && %t

#include "Inputs/watch.h"

enum { CELLS = 1 << 17 };
uint32_t cells[CELLS];

__attribute__((weak)) void count(uint32_t mask, uint32_t *indices, long updates) {
  COUNT(&cells[indices[i] & mask], updates)
}

#ifndef LIBRARY
enum { UPDATES = 4 * CELLS };
static uint32_t indices[UPDATES];
static long pending;

static void look(long made) {
  pending = made;
  for (long i = 0; i < CELLS; i++)
    pending -= cells[i];
}

static int is_right(uint32_t mask) {
  count(mask, indices, UPDATES);
  for (long i = 0; i < UPDATES; i++)
    cells[indices[i] & mask]--;
  uint32_t rest = 0;
  for (long i = 0; i < CELLS; i++)
    rest |= cells[i];
  return !rest;
}

static void leave(long status) {
#if defined __x86_64__
  __asm__ volatile("syscall" ::"a"(60), "D"(status));
#elif defined __aarch64__
  __asm__ volatile("mov x0, %0; mov x8, 93; svc 0" ::"r"(status));
#else
  __asm__ volatile("mv a0, %0; li a7, 93; ecall" ::"r"(status));
#endif
}

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
  for (long i = 0; i < UPDATES; i++)
    indices[i] = mixed(i);
  watcher = look;
  leave(!(is_right(CELLS - 1) && is_right(8191) && is_right(255) &&
          pending > UPDATES / 2));
}
#endif
