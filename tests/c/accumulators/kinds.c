// Each kind of update gives what plain atomics give, in each form. Cells that
// were not updated are never written, though they lie between those that were.

// RUN: %S/Inputs/run-everywhere %s %t -lm
// RUN: %atomcc -O2 -S %s -o %t.s -Rpass=atomcc 2>&1 | grep -c 'private array' | FileCheck %s
// CHECK: 12

#include "Inputs/watch.h"
#include <assert.h>
#include <string.h>
#include <sys/mman.h>

// Each odd page is inaccessible.
enum { PAGE = 1 << 16, NEAR = 2, FAR = 600, UPDATES = 70000 };

static inline size_t place(long i, size_t size, long pages, long spread) {
  uint32_t bits = mixed(i);
  return (bits >> 16 & 1) * pages * PAGE + bits % spread * size;
}

#define KIND(name, T, op, term)                                                \
  __attribute__((noinline)) static void name##_combined(                       \
      char *to, long pages, long spread) {                                     \
    _Pragma("clang atomic combine(on)") for (long i = 0; i < UPDATES; i++)     \
        __atomic_fetch_##op((T *)(to + place(i, sizeof(T), pages, spread)),    \
                            term, __ATOMIC_RELAXED);                           \
  }                                                                            \
  __attribute__((noinline)) static void name##_plain(char *to, long pages,     \
                                                     long spread) {            \
    for (long i = 0; i < UPDATES; i++)                                         \
      __atomic_fetch_##op((T *)(to + place(i, sizeof(T), pages, spread)),      \
                          term, __ATOMIC_RELAXED);                             \
  }                                                                            \
  static void name(long pages, long spread) {                                  \
    for (int copy = 0; copy < 2; copy++)                                       \
      for (long i = 0; i < spread; i++)                                        \
        ((T *)(memory[copy] + pages * PAGE))[i] = ((T *)memory[copy])[i] =     \
            i % 3 ? (T)(int)(mixed(i) % 100 - 50) : (T)-0.0;                   \
    name##_combined(memory[0], pages, spread);                                 \
    name##_plain(memory[1], pages, spread);                                    \
    assert(!memcmp(memory[0], memory[1], PAGE));                               \
    assert(!memcmp(memory[0] + pages * PAGE, memory[1] + pages * PAGE, PAGE)); \
  }

static char *memory[2];

KIND(add8, uint8_t, add, i)
KIND(sub16, uint16_t, sub, i)
KIND(xor32, uint32_t, xor, mixed(~i))
KIND(and64, uint64_t, and, ~(1ull << mixed(~i) % 64))
KIND(max8, int8_t, max, mixed(~i) % 200 - 128)
KIND(min32, int32_t, min, mixed(~i))
KIND(umin16, uint16_t, min, mixed(~i))
KIND(umax64, uint64_t, max, (uint64_t)mixed(~i) << 32)
KIND(fadd32, float, add, (int)(mixed(~i) % 5) - 2)
KIND(fmax32, float, max, (int)mixed(~i) | 1)
// The cells that hold -0.0 show whether a zero of the wrong sign was applied.
KIND(zeros, double, add, mixed(~i) % 64 ? -0.0 : 0.0)
KIND(fsub64, double, sub, (int)(mixed(~i) % 5) + 1)

int main(void) {
  for (int copy = 0; copy < 2; copy++) {
    memory[copy] = mmap(0, (FAR + 1) * PAGE, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int page = 0; page <= FAR; page += NEAR)
      assert(!mprotect(memory[copy] + page * PAGE, PAGE, PROT_READ | PROT_WRITE));
  }
  void (*kinds[])(long, long) = {add8,   sub16,  xor32,  and64,  max8,  min32,
                                 umin16, umax64, fadd32, fmax32, zeros, fsub64};
  for (int kind = 0; kind < 12; kind++) {
    // An array across an inaccessible page, blocks, and mostly the queue.
    kinds[kind](NEAR, 1000);
    kinds[kind](FAR, 100);
    kinds[kind](FAR, PAGE / 8);
  }
}
