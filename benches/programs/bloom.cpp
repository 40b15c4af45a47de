// Puts keys in a Bloom filter. Most keys have been seen before.

#include <atomic>

#include "loop.h"

enum { WORDS = 1 << 14, DISTINCT_KEYS = 1 << 16, HASHES = 3 };

static uint32_t keys[ELEMENTS];
#ifdef REDUCTION
uint64_t filter[WORDS];
#else
std::atomic<uint64_t> filter[WORDS];
#endif

static void prepare() {
  for (long i = 0; i < elements; i++)
    keys[i] = random_bits() % DISTINCT_KEYS;
  for (auto &word : filter)
    word = 0;
}

#define INSERT(SET)                                                            \
  for (long i = begin; i < end; i++) {                                         \
    uint64_t hash = keys[i] * 0x9e3779b97f4a7c15;                              \
    for (int round = 0; round < HASHES; round++, hash <<= 20) {                \
      auto &word = filter[hash >> 50];                                         \
      uint64_t bit = uint64_t(1) << (hash >> 44) % 64;                         \
      SET;                                                                     \
    }                                                                          \
  }

#if defined REDUCTION
static void update(long begin, long end) {
#pragma omp for reduction(| : filter)
  INSERT(word |= bit)
}
#elif defined BY_HAND
static void update(long begin, long end) {
  INSERT(if (!(word.load(std::memory_order_relaxed) & bit))
             word.fetch_or(bit, std::memory_order_relaxed))
}
#else
static void update(long begin, long end) {
  ATOMIC_OPTIONS
  INSERT(word |= bit)
}
#endif

static double result() {
  uint64_t sum = 0;
  for (uint64_t word : filter)
    sum = sum * 31 + word;
  return sum >> 12;
}
