// What csmith.py adds to each program: cells for atomics to update, all of which are checksummed.

#include <stdlib.h>

static struct {
  int8_t i8;
  uint8_t u8;
  int16_t i16;
  uint16_t u16;
  int32_t i32;
  uint32_t u32;
  int64_t i64;
  uint64_t u64;
  double difference;
  _Atomic float sum;
  float most;
} cells = {-1, 2, -3, 4, -5, 6, -7, 8, 9, 10, 11};

static uint64_t trace = 0x9e3779b97f4a7c15, fuel = 200000;

// Keeps an update's result, and stops a program that runs too long, as some of Csmith's never end.
#define FOLD(result) (trace = trace * 31 + (uint64_t)(int64_t)(result), --fuel ? (void)0 : exit(77))

#define ADD_BY_OPERATOR(value) (cells.sum += (int8_t)(value) * 0.25f)
#define SUBTRACT_BY_LOOP(value) CAS_LOOP(cells.difference, old - (int16_t)(value))
#define MAXIMUM_BY_LOOP(value) CAS_LOOP(cells.most, __builtin_fmaxf(old, (int16_t)(value)))
#define CAS_LOOP(cell, update)                                                                     \
  ({                                                                                               \
    __typeof(cell) old = 0, new;                                                                   \
    do                                                                                             \
      new = update;                                                                                \
    while (!__atomic_compare_exchange(&cell, &old, &new, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED));  \
    old + 2 * new;                                                                                 \
  })

static void add_cells_to_checksum(void) {
  transparent_crc_bytes((char *)&cells, sizeof cells, "cells", 0);
  transparent_crc(trace, "trace", 0);
}
