// Hinted and plain loops write the same bytes, at seeded random lengths and alignments.
// RUN: %atomcc -O0 %s -o %t && %t
// RUN: %atomcc -O2 %s -o %t && %t
// RUN: llvm-objdump -d %t | grep -q movntps
// RUN: %atomcc -O2 -march=x86-64-v3 -static %s -o %t && qemu-x86_64 -cpu max %t
// RUN: %atomcc -O2 --target=aarch64-linux-gnu -fuse-ld=lld -static %s -o %t && qemu-aarch64 %t
// RUN: llvm-objdump -d --disassemble-symbols=hinted_copy %t | grep -q ldnp
// RUN: %atomcc -O2 --target=aarch64-linux-gnu -mcpu=neoverse-v1 -fuse-ld=lld -static %s -o %t
// RUN: qemu-aarch64 -cpu max,sve-default-vector-length=32 %t
// RUN: %atomcc -O2 --target=riscv64-linux-gnu -march=rv64gc_zihintntl -fuse-ld=lld -static %s -o %t
// RUN: qemu-riscv64 %t
// RUN: llvm-objdump -d %t | grep -q ntl.all

#include <stdio.h>
#include <string.h>

typedef struct {
  int words[11];
} Record;

// The union's bytes lie in the padding of its other member.
typedef struct {
  int word;
  float number;
  union {
    struct { char tag; long wide; };
    char bytes[16];
  };
} Mixed;

#define NOINLINE __attribute__((noinline))
#define BOTH(name, type, ...)                                                                      \
  NOINLINE void plain_##name(void *restrict destination, const void *restrict source, long n) {    \
    type *to = destination;                                                                        \
    const type *from = source;                                                                     \
    __VA_ARGS__;                                                                                   \
  }                                                                                                \
  NOINLINE void hinted_##name(void *restrict destination, const void *restrict source, long n) {   \
    type *to = destination;                                                                        \
    const type *from = source;                                                                     \
    { _Pragma("clang cache_hint load(from) store(to) reuse(none)") __VA_ARGS__; }                  \
  }
#define EACH for (long i = 0; i < n; i++)

BOTH(bytes, char, EACH to[i] = from[i] + 1)
BOTH(shorts, short, EACH to[i] = from[n - 1 - i])
BOTH(floats, float, EACH to[i] = 2 * from[i])
BOTH(doubles, double, EACH to[i] = -from[i])
BOTH(pointers, char *, EACH to[i] = i % 2 ? from[i] : 0)
BOTH(sparse, int, EACH if (from[i] & 1) to[i] = from[i])
BOTH(running, unsigned, EACH to[i + 1] = to[i] + from[i])
BOTH(strided, float, EACH to[4 * i] = from[i] + 1)
BOTH(summing, int, int sum = 0; EACH to[i] = sum += from[i] & 255; to[n] = sum)
BOTH(walking, short, for (short *end = to + n; to != end;) *to++ = *from++ >> 1; *to = 1)
BOTH(copy, float, EACH to[i] = from[i])
BOTH(records, Record, EACH to[n - 1 - i] = from[i])
BOTH(fields, Mixed, EACH { Mixed local = from[i]; local.word++; to[i] = local; })
BOTH(memcpy, char, memcpy(to, from, n))
BOTH(long_memcpy, char, memcpy(to, from, 301))
BOTH(memmove, char, memmove(to + n % 9, to + 4, 75), memmove(to + 1, to, n), *to = *from)
BOTH(memset, char, memset(to, *from, n), memset(to + n, from[1], 27))

#define CASE(name, type) {#name, plain_##name, hinted_##name, _Alignof(type)}
static const struct {
  const char *name;
  void (*plain)(void *, const void *, long), (*hinted)(void *, const void *, long);
  long alignment;
} cases[] = {
    CASE(bytes, char),     CASE(shorts, short), CASE(floats, float), CASE(doubles, double),
    CASE(pointers, char *), CASE(sparse, int),  CASE(running, int),  CASE(copy, float),
    CASE(records, Record), CASE(memcpy, char),  CASE(long_memcpy, char), CASE(memmove, char),
    CASE(memset, char), CASE(strided, float), CASE(summing, int), CASE(walking, short),
    CASE(fields, Mixed),
};

enum { LONGEST = 200, SIZE = 64 + LONGEST * sizeof(Record) };
static _Alignas(64) unsigned char source[SIZE], wanted[SIZE], got[SIZE];

static long random_below(long limit) {
  static unsigned long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % limit;
}

int main(void) {
  // No four bytes make a NaN, whose bits arithmetic need not keep.
  for (long i = 0; i < SIZE; i++)
    source[i] = random_below(0x7f);
  for (unsigned c = 0; c < sizeof cases / sizeof *cases; c++) {
    for (int round = 0; round < 300; round++) {
      long n = random_below(round % 2 ? LONGEST : 20), mask = -cases[c].alignment;
      long to = random_below(64) & mask, from = random_below(64) & mask;
      memcpy(wanted, source, SIZE);
      memcpy(got, source, SIZE);
      cases[c].plain(wanted + to, source + from, n);
      cases[c].hinted(got + to, source + from, n);
      if (memcmp(wanted, got, SIZE)) {
        printf("%s differs: length %ld, offsets %ld and %ld\n", cases[c].name, n, to, from);
        return 1;
      }
    }
  }
}
