"""Prints a C program of random loops under `combine`: loops.py SEED COUNT.

The program runs each loop at several lengths, with pointers that alias in several ways, and prints
a hash of memory and of all that the loop could observe. MORE names further options.
"""

import random
import sys

PRELUDE = r"""
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>

#define PRAGMA(words) _Pragma(#words)
#define OPTIONS(words) PRAGMA(clang atomic words)
#define RELAXED __ATOMIC_RELAXED
#ifndef MORE
#define MORE
#endif

// Floats keep to themselves and to small whole numbers, so that every sum is exact.
enum { WORDS = 2048 };
uint64_t integers[WORDS], apart[WORDS], hash;
float floats[WORDS];
double doubles[WORDS];
uint32_t input[4096], output[64];
struct cursor { void *integers, *floats, *doubles; } cursor;
jmp_buf escape;

static void mix(uint64_t value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }

static void look(int words) {
  for (int i = 0; i < words; i++) {
    mix(integers[i]), mix(apart[i]), mix(output[i % 64]);
    mix((int64_t)floats[i]), mix((int64_t)doubles[i]);
  }
}

__attribute__((weak)) void observe(void) { look(8); }
__attribute__((weak)) void move(uint32_t x) { cursor.integers = integers + x % 4; }
__attribute__((weak, noreturn)) void leave(void) { longjmp(escape, 1); }
__attribute__((noinline)) uint32_t scramble(uint32_t x) { return x * 2654435761u >> 3; }
__attribute__((noinline)) void flip(uint32_t *p) { __atomic_fetch_xor(p, 0x55, RELAXED); }
"""

MAIN = r"""
int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < 4096; i++)
    input[i] = (state = state * 6364136223846793005u + 1) >> 32;
  static const int lengths[] = {0, 1, 8, 300, 4000};
  for (unsigned f = 0; f < sizeof loops / sizeof *loops; f++) {
    for (int run = 0; run < 10; run++) {
      for (int i = 0; i < WORDS; i++) {
        integers[i] = apart[i] = input[i] * 0x9e3779b97f4a7c15u;
        doubles[i] = floats[i] = i % 7;
      }
      struct cursor one = {integers, floats, doubles};
      struct cursor other = {integers + run % 2, floats + run % 2, doubles + run % 2};
      cursor = other;
      if (!setjmp(escape))
        loops[f](lengths[run / 2], one, other, apart);
      look(WORDS);
    }
    printf("loop%u %016llx\n", f, (unsigned long long)hash);
    hash = 0;
  }
}
"""

INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
RARELY = ["__builtin_expect(x % 97 == 0, 0)", "__builtin_expect(x % 1021 == 0, 0)", "x % 64 == 3"]


class Function:
    def __init__(self, choose):
        self.choose = choose
        self.usual = self.kind()
        self.variety = choose.choice([0, 0, 0.2, 0.6])
        self.counters = 0

    def pick(self, *options):
        return self.choose.choice(options)

    def kind(self):
        if self.choose.random() < 0.3:
            return self.pick("float", "double"), self.pick("add", "sub", "min", "max")
        return self.pick(*INTEGERS), self.pick("add", "sub", "min", "max", "and", "or", "xor")

    def address(self, ty):
        area = "integers" if ty in INTEGERS else ty + "s"
        bases = [area, f"one.{area}", f"other.{area}", f"cursor.{area}"]
        base = self.pick(*bases, *["own", "apart"] * (ty in INTEGERS))
        fixed = self.pick("0", "0", "1", "3", "n % 4")
        computed = self.pick("x % 3", "x % 200", "x % 2000", "i / 16", "(x & 1 ? 0 : 5)")
        return f"({ty} *){base} + {self.pick(fixed, fixed, computed)}"

    def update(self):
        ty, op = self.kind() if self.choose.random() < self.variety else self.usual
        if self.choose.random() < 0.1:
            op = {"add": "sub", "sub": "add"}.get(op, op)
        value = self.pick("x", "1", "x * 0x100000001", "~(1ull << x % 64)", "1ull << x % 64")
        if ty not in INTEGERS:
            value = self.pick("(int)(x % 17) - 8", "1")
        between = self.pick("move(x);", "cursor.integers = integers + x % 2;", *[""] * 10)
        between = between and f"if ({self.pick(*RARELY)}) {between}"
        update = f"__atomic_fetch_{op}(p, ({ty})({value}), RELAXED);"
        return f"{{ {ty} *p = {self.address(ty)}; {between} {update} }}"

    def interruption(self):
        ty = self.pick(*INTEGERS)
        at = self.address(ty)
        return self.pick(
            "observe();",
            "move(x);",
            "flip(one.integers);",
            "cursor.integers = integers + x % 2;",
            "__atomic_thread_fence(__ATOMIC_SEQ_CST);",
            f"mix(__atomic_load_n({at}, {self.pick('RELAXED', '__ATOMIC_ACQUIRE')}));",
            f"mix(__atomic_fetch_add({at}, 1, RELAXED));",
            f"mix(*(volatile {ty} *)({at}));",
            f"__atomic_store_n({at}, x, {self.pick('RELAXED', '__ATOMIC_RELEASE')});",
            f"__atomic_fetch_nand({at}, x, RELAXED);",
            f"{{ OPTIONS(combine(off)) {self.update()} }}",
        )

    def statement(self, depth):
        roll = self.choose.random()
        if roll < 0.1 and depth < 2:
            return self.loop(self.pick("3", "x % 5", "n % 7"), depth + 1)
        if roll < 0.25 and depth < 3:
            test = self.pick("x & 2", "x % 5 == 0", "n > 5")
            return f"if ({test}) {{ {self.body(depth + 2)} }} else {{ {self.statement(3)} }}"
        if roll < 0.4:
            return f"if ({self.pick(*RARELY)}) {{ {self.interruption()} }}"
        if roll < 0.5:
            jump = self.pick("break;", "continue;", "return;", "goto out;", "leave();")
            return f"if (x % {self.pick(7, 499, 3001)} == 1) {jump}"
        if roll < 0.58:
            return self.pick("x = scramble(x);", "output[x % 64] += x;", "x = x * 5 + 1;")
        return self.interruption() if roll < 0.6 else self.update()

    def body(self, depth):
        return "\n".join(self.statement(depth) for _ in range(self.choose.randint(1, 3)))

    def loop(self, trips, depth, pragma=""):
        self.counters += 1
        i = f"i{self.counters}"
        uneven = f"left -= 1 + (left > 9 && {i} & 1)"
        head = self.pick(
            f"for (int {i} = 0, end = {trips}; {i} < end; {i}++)",
            f"for (unsigned {i} = 0, left = {trips}; left; {i}++, {uneven})",
        )
        start = f"x = input[{i}] + (x & {self.pick(0, 0, 1)}); i = {i};"
        return f"{head} {{ {pragma}\n{start}\n{self.body(depth)}\n{self.update()}\n}}"

    def text(self, name):
        pragma = "OPTIONS(combine(on) MORE)"
        outer, inner = self.pick((pragma, ""), ("", pragma))
        loop = self.loop("n", 0, inner)
        if self.choose.random() < 0.3:
            between = self.pick("", "observe();", "" if outer else "mix(integers[0]);")
            loop = f"for (int round = 0; round < n % 3 + 1; round++) {{\n{loop}\n{between}\n}}"
        parameters = "int n, struct cursor one, struct cursor other, void *own"
        return f"void {name}({parameters}) {{ {outer}\nuint32_t x = 0, i;\n{loop}\nout:;\n}}\n"


seed, count = map(int, sys.argv[1:])
choose = random.Random(seed)
names = [f"loop{number}" for number in range(count)]
print(PRELUDE, *(Function(choose).text(name) for name in names), sep="\n")
print(f"__typeof__(&loop0) loops[] = {{{', '.join(names)}}};", MAIN)
