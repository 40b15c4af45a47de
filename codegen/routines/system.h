// Linux's system calls, made directly: the program may have no C library, or be
// in its allocator or a signal handler, and errno must not change.

#ifndef ATOMCC_SYSTEM_H
#define ATOMCC_SYSTEM_H

#include "cell.h"

#ifdef __x86_64__
enum { MMAP = 9, MUNMAP = 11, MADVISE = 28, GETTID = 186 };
#else
enum { MMAP = 222, MUNMAP = 215, MADVISE = 233, GETTID = 178 };
#endif

enum {
  PROT_READ_WRITE = 3,
  MAP_PRIVATE_ANONYMOUS = 0x22,
  MADV_HUGEPAGE = 14,
  MAX_ERRNO = 4095,
};

INLINE long system_call(long number, long a, long b, long c, long d, long e) {
#if defined __x86_64__
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
#elif defined __aarch64__
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b, x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d, x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = 0;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
#elif defined __riscv
  register long a7 __asm__("a7") = number, a0 __asm__("a0") = a;
  register long a1 __asm__("a1") = b, a2 __asm__("a2") = c;
  register long a3 __asm__("a3") = d, a4 __asm__("a4") = e;
  register long a5 __asm__("a5") = 0;
  __asm__ volatile("ecall"
                   : "+r"(a0)
                   : "r"(a7), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5)
                   : "memory");
  return a0;
#endif
}

INLINE char *map_pages(size_t bytes) {
  uintptr_t result =
      system_call(MMAP, 0, bytes, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1);
  return result >= (uintptr_t)-MAX_ERRNO ? NULL : (char *)result;
}

INLINE void unmap_pages(char *start, size_t bytes) {
  system_call(MUNMAP, (long)start, bytes, 0, 0, 0);
}

INLINE void ask_for_huge_pages(char *start, size_t bytes) {
  system_call(MADVISE, (long)start, bytes, MADV_HUGEPAGE, 0, 0);
}

INLINE uint32_t thread_id(void) { return system_call(GETTID, 0, 0, 0, 0, 0); }

#endif
