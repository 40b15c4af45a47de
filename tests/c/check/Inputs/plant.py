"""Prints a program of random loops, about half of which break their promise: plant.py SEED COUNT.

It is C++ with OpenMP, and has the comments that expect.py reads. A loop that keeps its promise has
the same access, aimed just beside the updated cells or made after the loop.
"""

import random
import sys

PRELUDE = r"""
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <pool.h>

using std::memory_order_relaxed;
#define RELAXED __ATOMIC_RELAXED

// The loops update cells 8 to 15, and reach them under two names.
alignas(16) char memory[24 * 8], scratch[24 * 8];
char *alias = memory;
std::atomic<long> sink;
void (*volatile hand_over)(void (*)()) = [](void (*meanwhile)()) { pool::elsewhere(meanwhile); };

template <class T> T *cells() { return reinterpret_cast<T *>(alias); }
"""

INTEGERS = ["int8_t", "uint16_t", "int32_t", "uint64_t", "int64_t"]
FLOATS = ["float", "double"]
SIGNS = {"add": "+", "sub": "-", "or": "|", "and": "&", "xor": "^"}


class Loop:
    def __init__(self, choose: random.Random, name: str) -> None:
        self.choose, self.name = choose, name
        self.ty = self.pick(*INTEGERS, *FLOATS)
        self.op = self.pick("add", "sub", "min", "max", *["or", "and", "xor"] * self.is_integer())
        self.is_broken = choose.random() < 0.5
        self.is_reduction = choose.random() < 0.6
        self.helpers: list[str] = []

    def pick(self, *options: str) -> str:
        return self.choose.choice(options)

    def is_integer(self) -> bool:
        return self.ty in INTEGERS

    def mark(self, word: str) -> str:
        return f" // {word} {self.name}\n" if self.is_broken else "\n"

    def helper(self, body: str, result: str = "void") -> str:
        name = f"{self.name}_{len(self.helpers)}"
        # combine(on) applies its updates before a call that stays one, and writes.
        kind = self.pick("static", "inline", "", *["__attribute__((noinline))"] * self.is_reduction)
        self.helpers.append(f"{kind} {result} {name}({self.ty} *p, {self.ty} v) {{\n{body}\n}}")
        return f"{name}(p, v);"

    def update(self) -> str:
        """Of `*p` by `v`, on one line."""
        ty, op = self.ty, self.op
        order = self.pick("RELAXED", *["__ATOMIC_SEQ_CST"] * self.is_reduction)
        ways = [f"__atomic_fetch_{op}(p, v, {order});"]
        swap = f"__atomic_compare_exchange(p, &old, &next, 1, {order}, RELAXED)"
        if op in SIGNS:
            ways.append(f"std::atomic_ref(*p).fetch_{op}(v, memory_order_relaxed);")
            ways.append(f"{ty} old = *p, next; do next = old {SIGNS[op]} v; while (!{swap});")
        if op in SIGNS and self.is_reduction:
            ways.append(f"*(_Atomic({ty}) *)p {SIGNS[op]}= v;")
            ways.append(f"*(std::atomic<{ty}> *)p {SIGNS[op]}= v;")
        if op not in SIGNS and self.is_integer():
            wins = "v < old" if op == "min" else "old < v"
            ways.append(f"{ty} old = *p, next = v; while ({wins} && !{swap}) {{}}")
        return self.pick(*ways)

    def far_update(self) -> str:
        """The same, perhaps some calls away."""
        roll = self.choose.random()
        if roll < 0.1:
            return self.helper(f"return __atomic_fetch_{self.op}(p, v, RELAXED);", self.ty)
        if roll < 0.2:
            return self.helper(f"for (int k = 0; k < 2; k++) {{ {self.far_update()} }}")
        return self.helper(self.far_update()) if roll < 0.4 else self.update()

    def access(self, is_elsewhere: bool) -> str:
        """Of `*p`, in a way that the promise forbids."""
        ways = [
            "scratch[0] = *p != 0;",
            "*p = 1;",
            "((char *)(p + 1))[-1] = 0;",
            "std::memcpy(scratch, p, sizeof *p);",
            "std::memmove(p, scratch, sizeof *p);",
            "std::memset(p, 0, sizeof *p);",
            "scratch[0] = std::memcmp(scratch, p, sizeof *p);",
            "std::fill(p, p + 1, 1);",
            "scratch[0] = std::count(p, p + 1, 1);",
        ]
        if self.is_reduction:
            other = "sub" if self.op in ("min", "max") else "max"
            ways += [
                "sink += std::atomic_ref(*p).load();",
                "std::atomic_ref(*p).store(1);",
                f"sink += *(volatile {self.ty} *)p;",
                f"__atomic_fetch_{other}(p, 1, RELAXED);",
                "__atomic_fetch_nand((char *)p, 1, RELAXED);",
            ]
        if is_elsewhere:
            ways.append(f"sink += __atomic_fetch_{self.op}(p, 1, RELAXED);")
        return self.pick(*ways) + self.mark("breaks")

    def breach(self, cell: str) -> str:
        is_elsewhere = self.is_reduction and self.choose.random() < 0.3
        access = self.access(is_elsewhere)
        if self.choose.random() < 0.3:
            access = self.helper(access)
        access = f"{{ {self.ty} *p = cells<{self.ty}>() + {cell}, v = 0; {access} }}"
        return f"hand_over([] {access});" if is_elsewhere else access

    def combining(self) -> str:
        option = "combine(reduction)" if self.is_reduction else "combine(on)"
        pragma = f"\n#pragma clang atomic {option} reach(calls){self.mark('promise')}"
        index = self.pick("8", "15", "8 + i % 8", "15 - i % 8")
        is_after = not self.is_broken and self.choose.random() < 0.4
        # The first trip updates this one.
        cell = index.replace("i", "0") if self.is_broken or is_after else self.pick("7", "16")
        breach = self.breach(cell)
        steps = [
            f"{{ {self.ty} *p = ({self.ty} *)memory + {index}, v = 1 + i; {self.far_update()} }}",
            "" if is_after else f"if (i == {self.choose.randint(1, 9)}) {breach}",
            self.pick("", "scratch[1] += std::sqrt(i);", *["sink++;"] * self.is_reduction),
        ]
        self.choose.shuffle(steps)
        body = "\n".join(steps)
        head, team = "for (int i = 0; i < 12; i++)", "#pragma omp parallel"
        loops = [
            f"{pragma} {head} {{ {body} }}",
            f"{head} {{ {pragma} {body} }}",
            f"{pragma} int i = 0; do {{ {body} }} while (++i < 12);",
            f"{pragma} for (int i = 0; i < 12;) for (int end = i + 3; i < end; i++) {{ {body} }}",
            f"{pragma}{team} for num_threads(2) schedule(static, 10)\n{head} {{ {body} }}",
            f"\n{team} num_threads(1)\n{{ {pragma}#pragma omp for\n{head} {{ {body} }} }}",
        ]
        if self.is_reduction:
            loops.append(f"{pragma} pool::for_each(12, [](int i) {{ {body} }});")
            loops.append(f"{pragma} std::for_each(trips, trips + 12, [](int i) {{ {body} }});")
        # A CAS loop that finds nothing to change makes no update.
        reset = f"std::fill_n(cells<{self.ty}>(), 24, {100 if self.op == 'min' else 0});"
        return f"{reset} {{ {self.pick(*loops)} }}\n{breach if is_after else ''}"

    def numbers(self) -> str:
        self.ty, self.op = self.pick(*FLOATS), self.pick("add", "sub", "min", "max")
        limits = f"std::numeric_limits<{self.ty}>::"
        option, bad, good = self.choose.choice(
            [
                ("ignore_nans", "quiet_NaN", "infinity"),
                ("ignore_denormal_mode", "denorm_min", "min"),
            ]
        )
        values = [f"{self.pick('', '-')}{limits}{bad if self.is_broken else good}()", "2"]
        self.choose.shuffle(values)
        return (
            f"\n#pragma clang atomic {option}(on){self.mark('promise')}"
            f"{self.ty} *p = cells<{self.ty}>(), v = {values[0]}; *p = {values[1]};\n"
            f"{self.update()}{self.mark('breaks')}"
        )

    def text(self) -> str:
        body = self.numbers() if self.choose.random() < 0.15 else self.combining()
        return "\n".join([*self.helpers, f"void {self.name}() {{ {body} }}"])


def main(seed: str, count: str) -> None:
    choose = random.Random(int(seed))
    names = [f"loop{number}" for number in range(int(count))]
    print(PRELUDE, f"const int trips[] = {{{', '.join(map(str, range(12)))}}};")
    print(*(Loop(choose, name).text() for name in names), sep="\n")
    calls = " ".join(f"{name}();" for name in names)
    print(f"int main() {{ for (int round = 0; round < 2; round++) {{ {calls} }} }}")


main(*sys.argv[1:])
