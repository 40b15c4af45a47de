// `ordering(relaxed)` lets `skip_unchanged` reach updates as people write them.

// RUN: %S/Inputs/build-counting %t %s -O2 && %t

#include "Inputs/counting.h"
#include <atomic>

std::atomic<unsigned char> bits[BINS];
unsigned flags;
int largest;

APART void note(long n) {
#pragma clang atomic skip_unchanged(on) ordering(relaxed)
  EACH {
    bits[i / 8 % BINS] |= 1 << i % 8;
    __sync_fetch_and_or(&flags, 1u << i % 32);
    __atomic_fetch_max(&largest, i % 10, __ATOMIC_SEQ_CST);
  }
}

int main() {
  ATOMICS(8 * BINS + 32 + 9, 8 * BINS + 32 + 9, note(N));
  ATOMICS(0, 0, note(N));
  EXPECT(bits[BINS - 1] == 255 && flags == ~0u && largest == 9);
  return failures;
}
