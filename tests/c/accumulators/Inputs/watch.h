// Lets a test see which updates are pending in the middle of a loop.
//
// `watch` claims to be pure, so nothing is flushed before it. It is in watch.c,
// and the functions that call it are weak, so that their callers assume nothing.

#include <stddef.h>
#include <stdint.h>

// Calls `watcher`, and returns its argument.
__attribute__((pure, nothrow)) long watch(long step);
extern void (*watcher)(long step);

// The `step`th of a fixed sequence of well-mixed numbers.
static inline uint32_t mixed(uint64_t step) {
  step *= 0x9e3779b97f4a7c15;
  return (step ^ step >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

#define ADD(cell, term) __atomic_fetch_add(cell, term, __ATOMIC_RELAXED)

// Adds one to `cell`, an expression in `i`, for each `i` up to `count`. The
// watcher is called before the last update, by a test that LLVM cannot peel.
#define COUNT(cell, count)                                                     \
  for (long step = 0, last = (count) - 1; step <= last; step++) {              \
    _Pragma("clang atomic combine(on)")                                        \
    long i = mixed(step) == mixed(last) ? watch(step) : step;                  \
    ADD(cell, 1);                                                              \
  }
