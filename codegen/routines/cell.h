// What the routines know of the cells that they serve.
//
// The `combine` pass defines the four functions below for one kind of update,
// such as `fadd` of a double, and inlines them.

#ifndef ATOMCC_CELL_H
#define ATOMCC_CELL_H

#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

// The bits of a cell, extended with zeros.
typedef uint64_t Total;

// 1, 2, 4 or 8.
__attribute__((const)) size_t cell_bytes(void);

// The total of no updates.
__attribute__((const)) Total identity(void);

__attribute__((const)) Total join(Total one, Total other);

// The user's atomic.
void apply(void *cell, Total total);

INLINE Total load_total(const char *at) {
  switch (cell_bytes()) {
  case 1:
    return *(const uint8_t *)at;
  case 2:
    return *(const uint16_t *)at;
  case 4:
    return *(const uint32_t *)at;
  default:
    return *(const uint64_t *)at;
  }
}

INLINE void store_total(char *at, Total total) {
  switch (cell_bytes()) {
  case 1:
    *(uint8_t *)at = total;
    break;
  case 2:
    *(uint16_t *)at = total;
    break;
  case 4:
    *(uint32_t *)at = total;
    break;
  default:
    *(uint64_t *)at = total;
  }
}

// Private copies of cells are filled a cache line at a time.
enum { LINE = 64 };

// A word of cells that each hold the identity.
INLINE uint64_t empty_word(void) {
  return identity() * (UINT64_MAX / (UINT64_MAX >> (64 - 8 * cell_bytes())));
}

INLINE void fill(void *lines, size_t bytes, uint64_t pattern) {
  for (size_t at = 0; at < bytes; at += LINE)
#pragma clang loop unroll(full)
    for (size_t word = 0; word < LINE / 8; word++)
      ((uint64_t *)((char *)lines + at))[word] = pattern;
}

// Copies are a whole number of these, and are merged one at a time.
enum { BLOCK = 512 };

INLINE bool is_empty(const char *lines, size_t bytes) {
  uint64_t changes = 0;
  for (size_t line = 0; line < bytes; line += LINE)
#pragma clang loop unroll(full)
    for (size_t word = 0; word < LINE / 8; word++)
      changes |= ((const uint64_t *)(lines + line))[word] ^ empty_word();
  return !changes;
}

// A bit for each of 64 cells that has a total. A branch for each would often be
// mispredicted, and then cost more than its atomic.
INLINE uint64_t updated_cells(const char *cells) {
  uint64_t found = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t end = 64; end; end -= 8)
#pragma clang loop unroll(full)
    for (size_t back = 1; back <= 8; back++)
      found += found +
               (load_total(cells + (end - back) * cell_bytes()) != identity());
  return found;
}

// Applies the totals in a copy of the cells from `base` on. A cell that was not
// updated still holds the identity, and is left alone: it need not exist.
__attribute__((noinline)) static void merge(const char *copy, uintptr_t base,
                                            size_t bytes) {
  for (size_t first = 0; first < bytes; first += 64 * cell_bytes()) {
    if (is_empty(copy + first, 64 * cell_bytes()))
      continue;
    for (uint64_t left = updated_cells(copy + first); left; left &= left - 1) {
      size_t at = first + __builtin_ctzll(left) * cell_bytes();
      apply((void *)(base + at), load_total(copy + at));
    }
  }
}

#endif
