// Each pattern of addresses gets the form that docs/accumulators.md says, and
// every update arrives. A form shows in how many updates are pending, and in
// how many cells.

// RUN: %S/Inputs/run-everywhere %s %t

#include "Inputs/watch.h"
#include <assert.h>
#include <string.h>

enum { CELLS = 1 << 24, QUEUE_LENGTH = 32, MOST_BLOCKS = 448, BLOCK = 512 };

static uint32_t cells[CELLS], expected[CELLS];
static long (*pattern)(long);
static long pending, pending_blocks;

static void look(long made) {
  for (long i = 0; i < made; i++)
    expected[pattern(i)]++;
  static char is_pending[CELLS * sizeof *cells / BLOCK];
  memset(is_pending, 0, sizeof is_pending);
  pending = pending_blocks = 0;
  for (long i = 0; i < made; i++) {
    long at = pattern(i), block = at * sizeof *cells / BLOCK;
    if (expected[at] > cells[at])
      pending_blocks += !is_pending[block], is_pending[block] = 1;
    if (expected[at])
      pending += expected[at] - cells[at];
    expected[at] = 0;
  }
}

static void check(long count) {
  for (long i = 0; i < count; i++)
    cells[pattern(i)]--;
  for (long i = 0; i < count; i++)
    assert(cells[pattern(i)] == 0);
}

#define PATTERN(name, index)                                                   \
  static long name##_index(long i) { return index; }                           \
  __attribute__((weak)) void name##_loop(long count) { COUNT(&cells[index], count) } \
  static void name(long count) {                     \
    pattern = name##_index;                                                    \
    name##_loop(count);                                                        \
    check(count);                                                              \
  }

PATTERN(few, mixed(i) % 256)
PATTERN(many, mixed(i) % (1 << 16))
PATTERN(moving, i / 8 + mixed(i) % 1024)
PATTERN(far_apart, mixed(i) % 200 * (CELLS / 200))
PATTERN(everywhere, mixed(i) % CELLS)
PATTERN(in_order, i)

// These loops know how many trips are left, though an `int` counts them or the
// bound is read again on each.
#define FORECAST(name, Counter, goes_on)                                       \
  __attribute__((weak)) void name##_loop(uint32_t *to, int first, int end) {   \
    _Pragma("clang atomic combine(on)")                                        \
    long last = end - 1;                                                       \
    for (Counter i = first; goes_on; i++)                                      \
      ADD(&to[many_index(mixed(i) == mixed(last) ? watch(i) : i)], 1);         \
  }                                                                            \
  static void name(long count) {                                               \
    pattern = many_index;                                                      \
    name##_loop(cells, 0, limit = count);                                      \
    check(count);                                                              \
  }

int limit;
FORECAST(narrow_counter, int, i != end)
FORECAST(bound_in_memory, long, i < limit)

int main(void) {
  watcher = look;

  // Plain atomics.
  few(513);
  assert(pending == 0);
  in_order(20000);
  assert(pending == 0);

  // An array in the slot; then a mapped one, which no blocks could hold.
  few(20000);
  assert(pending > 19000);
  many(300000);
  assert(pending > 200000 && pending_blocks > MOST_BLOCKS);
  moving(200000);
  assert(pending > 10000);

  // A loop that will clearly repay its array opens it early.
  narrow_counter(300000);
  assert(pending > 295000);
  bound_in_memory(300000);
  assert(pending > 295000);

  // Blocks: no array spans 64 MiB.
  far_apart(50000);
  assert(pending > 35000 && pending_blocks == 200);

  // The queue.
  everywhere(20000);
  assert(pending == QUEUE_LENGTH);

#ifdef __x86_64__
  // Cells that are not aligned are not gathered. They lie within a cache line.
  watcher = 0;
  static _Alignas(64) struct __attribute__((packed)) {
    char before;
    uint16_t cells[4];
  } odd;
  uint16_t *volatile odd_cells = (uint16_t *)((char *)&odd + 1), *to = odd_cells;
  COUNT(&to[i % 4], 20000)
  assert(odd.cells[0] == 5000 && odd.cells[3] == 5000);
#endif

  // A loop may end at any point of any form.
  watcher = 0;
  for (long count = 500; count < 10000; count += count % 8192 < 900 ? 31 : 499)
    few(count), moving(count), far_apart(count), everywhere(count), in_order(count);
}
