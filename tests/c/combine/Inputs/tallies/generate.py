"""Prints random loops that keep the promise of their options: generate.py SEED COUNT c|c++.

Each loop updates up to three tallies, through pointers that alias. runner.c runs them. MORE names
further options.
"""

import random
import sys
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

INTEGERS = [f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64, 64)]
ORDERS = [f"__ATOMIC_{name}" for name in ("RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST")]
RARELY = ["__builtin_expect(x % 4099 == 0, 0)", "__builtin_expect(x % 30011 == 0, 0)"]
SIGNS = {"add": "+", "sub": "-", "and": "&", "or": "|", "xor": "^"}
REDUCTION = "combine(reduction) reach(calls)"
RELAXED = "combine(on) ordering(relaxed) reach(calls)"

# An index among CELLS, by the form that it should lead to. `x` is random and `i` counts.
PATTERNS = {
    "fixed": ["0", "1", "3", "trips % 4"],
    "few": ["x % 2000", "x % 200", "x % 3", "i / 16 % 1024"],
    "most": ["x % (CELLS / 8 * 5)"],
    "all": ["x % CELLS", "x % CELLS", "i * 67 % CELLS"],
    "moving": ["(i / 4 + x % 512) % CELLS", "CELLS - 1 - i % CELLS", "x % 100 * (CELLS / 100)"],
}

# The first loops have one sum and nothing that applies it early, so any seed reaches each form.
TAME = [
    ("relaxed", "most", "direct"),
    ("reduction", "most", "raised"),
    ("reduction", "all", "helper"),
    ("relaxed", "all", "raised"),
    ("lambda", "few", "direct"),
    ("reduction", "fixed", "direct"),
]


@dataclass
class Tally:
    number: int
    ty: str
    op: str
    pattern: str
    # How its updates are written: direct, raised or helper.
    route: str

    def entry(self, mode: str) -> str:
        contents = {"float": "FLOATS", "double": "DOUBLES"}.get(self.ty, "INTEGERS")
        return f'{{{contents}, "{mode} {self.route}"}}'


class Function:
    def __init__(self, choose: random.Random, number: int, is_cxx: bool) -> None:
        self.choose, self.name, self.is_cxx = choose, f"loop{number}", is_cxx
        self.mode = self.pick("reduction", "reduction", "relaxed", *["lambda"] * is_cxx)
        # combine(on) applies its updates before any other kind that may overlap them.
        count = self.pick(1, 1, 2) if self.mode == "relaxed" else self.pick(1, 2, 3)
        self.tallies = [self.tally(number) for number in range(count)]
        self.is_tame = number < len(TAME)
        if self.is_tame:
            self.mode, pattern, route = TAME[number]
            self.mode = "reduction" if self.mode == "lambda" and not is_cxx else self.mode
            self.tallies = [Tally(0, self.pick("int64_t", "double"), "add", pattern, route)]
        self.helpers: list[str] = []
        self.counters = 0

    def pick(self, *options: T) -> T:
        return self.choose.choice(options)

    def tally(self, number: int) -> Tally:
        ty = self.pick(*INTEGERS, "float", "double", "double")
        op = self.pick("add", "add", "add", "min", "max", *["and", "or", "xor"] * (ty in INTEGERS))
        pattern = self.pick(*PATTERNS, "most")
        return Tally(number, ty, op, pattern, self.pick("direct", "raised", "helper"))

    def address(self, tally: Tally) -> str:
        bases = ["tallies", "one", *["run->one", "run->other", "run->moving"] * (not self.is_tame)]
        strays = not self.is_tame and self.choose.random() < 0.1
        indices = PATTERNS[self.pick(*PATTERNS) if strays else tally.pattern]
        index = indices[0] if self.is_tame else self.pick(*indices)
        index = index.replace("CELLS", f"(TALLY_BYTES / sizeof({tally.ty}))")
        return f"({tally.ty} *){self.pick(*bases)}[{tally.number}] + {index}"

    def operand(self, tally: Tally) -> str:
        if self.is_tame:
            return "1 + (x >> 30)"
        if tally.ty not in INTEGERS:
            # A minimum of two zeros may be either.
            return self.pick("(int)(x >> 20 & 6) - 3", *["(int)(x >> 9 & 3)"] * (tally.op == "add"))
        bit = "1ull << (x >> 26)"
        return self.pick("x * 0x9e3779b97f4a7c15", "x * 0x100000001", "i", f"~({bit})", bit, "1")

    def direct(self, ty: str, op: str) -> str:
        """An update of `*p` by `v`."""
        spellings = [f"__atomic_fetch_{op}(p, v, {self.pick(*ORDERS)});"]
        if op in SIGNS:
            spellings.append(f"*(_Atomic({ty}) *)p {SIGNS[op]}= v;")
        if op in SIGNS and ty in INTEGERS:
            spellings.append(f"__sync_fetch_and_{op}(p, v);")
        return self.pick(*spellings)

    def raised(self, ty: str, op: str) -> str:
        """The same as a CAS loop."""
        swap = f"__atomic_compare_exchange(p, &old, &next, 1, {self.pick(*ORDERS)}, RELAXED)"
        load = self.pick("old = *p;", "__atomic_load(p, &old, RELAXED);")
        wins = {"min": "v < old", "max": "old < v"}.get(op)
        if ty not in INTEGERS:
            new = f"__builtin_elementwise_{op}num(old, v)" if wins else f"old {SIGNS[op]} v"
        else:
            new = f"{wins} ? v : old" if wins else f"(uint64_t)old {SIGNS[op]} v"
        loops = [
            f"{ty} old, next; {load} do next = {new}; while (!{swap});",
            f"{ty} old, next; for (int done = 0; !done;) {{ {load} next = {new}; done = {swap}; }}",
        ]
        if ty in INTEGERS:
            sync = "__sync_bool_compare_and_swap(p, old, next)"
            loops.append(f"volatile {ty} old, next; do old = *p, next = {new}; while (!{sync});")
        if ty in INTEGERS and wins:
            loops += [
                f"{ty} old, next = v; {load} while ({wins} && !{swap}) {{}}",
                f"{ty} old, next = v; do {{ {load} }} while ({wins} && !{sync});",
            ] * 2
        return self.pick(*loops)

    def helper(self, ty: str, op: str) -> str:
        body = self.pick(self.direct, self.direct, self.raised, self.helper)(ty, op)
        if not self.is_tame and self.choose.random() < 0.2:
            body = f"for (int k = 0; k < (v != 1) + 1; k++, p++) {{ {body} }}"
        name = f"{self.name}_helper{len(self.helpers)}"
        kind = self.pick("static", "static inline", "", "static __attribute__((noinline))")
        self.helpers.append(f"{kind} void {name}({ty} *p, {ty} v) {{ {body} }}")
        return f"{name}(p, v);"

    def update(self, tally: Tally) -> str:
        op = self.pick("add", "add", "sub") if tally.op == "add" else tally.op
        write = {"direct": self.direct, "raised": self.raised, "helper": self.helper}[tally.route]
        start = f"{tally.ty} *p = {self.address(tally)}, v = {self.operand(tally)};"
        return f"{{ {start} {write(tally.ty, op)} }}"

    def interruption(self) -> str:
        """What combine(reduction) gathers across, and combine(on) does not."""
        return self.pick(
            "x = scramble(x);",
            "if (x % 64 == 0) move(run, x);",
            "__atomic_thread_fence(__ATOMIC_SEQ_CST);",
            "__atomic_store_n(&elsewhere, x, __ATOMIC_RELEASE);",
            "if (__atomic_load_n(&stop, __ATOMIC_ACQUIRE)) return;",
            *[f"try {{ stumble(x); {self.any_update()} }} catch (char) {{ {self.any_update()} }}"]
            if self.is_cxx
            else [],
        )

    def look(self) -> str:
        """What must find the updates applied. It would break the promise of reduction, or race."""
        tally = self.pick(*self.tallies)
        cell = f"({tally.ty} *)run->one[{tally.number}] + x % 3"
        looks = [f"mix(run, (int64_t)__atomic_fetch_{tally.op}({cell}, 3, RELAXED));"]
        if self.mode == "relaxed":
            looks.append("observe(run);")
        if self.mode == "relaxed" and tally.ty in INTEGERS:
            other = Tally(
                tally.number, self.pick(*INTEGERS), self.pick("xor", "min"), "few", "raised"
            )
            looks.append(self.update(other))
        return f"if ({self.pick(*RARELY)} && run->is_alone) {{ {self.pick(*looks)} }}"

    def any_update(self) -> str:
        return self.update(self.pick(*self.tallies))

    def statement(self, depth: int) -> str:
        roll = self.choose.random()
        if roll < 0.1 and depth < 2:
            self.counters += 1
            k = f"k{self.counters}"
            head = f"for (int {k} = {self.pick('2', 'x % 4')}; {k}--; x = draw(x))"
            return f"{head} {{ {self.body(depth + 1)} {self.any_update()} }}"
        if roll < 0.25 and depth < 2:
            test = self.pick("x & 2", "x % 5 == 0", "trips > 5")
            return f"if ({test}) {{ {self.body(depth + 1)} }} else {{ {self.statement(2)} }}"
        if roll < 0.55:
            guard = f"if ({self.pick(*RARELY)})" if self.mode == "relaxed" else ""
            return f"{guard} {{ {self.interruption()} }}"
        if roll < 0.65:
            return self.look()
        if roll < 0.72:
            jumps = ["return;"] + ["break;", "continue;", "goto out;"] * (self.mode != "lambda")
            jump = self.pick(*jumps)
            return f"if (x % {7 if jump == 'continue;' else 99991} == 1) {jump}"
        return self.any_update()

    def body(self, depth: int) -> str:
        return "\n".join(self.statement(depth) for _ in range(self.choose.randint(0, 2)))

    def text(self) -> str:
        fails = "if (__builtin_expect(drawn == fails_at, 0)) fail(run);"
        if self.mode != "relaxed":
            fails = self.pick(fails, "fail_at(run, drawn);")
        steps = [
            "" if self.is_tame else self.body(0) + self.body(0),
            *map(self.update, self.tallies),
            fails,
        ]
        self.choose.shuffle(steps)
        steps.insert(0, "const uint32_t drawn = draw(i); uint32_t x = drawn;")
        steps.append("if (__builtin_expect(drawn == last, 0)) zero += probe(drawn);")
        body = "\n".join(steps)

        pragma = f"OPTIONS({RELAXED if self.mode == 'relaxed' else REDUCTION} MORE)"
        rounds = "for (long round = 0; round < 2; round++)"
        rounds += " for (long i = trips * round / 2; i < trips * (round + 1) / 2; i++)"
        heads = ["for (long i = 0; i < trips; i++)", "for (long i = -1; ++i != trips;)"]
        others = [rounds, "for (int i = 0; i != (int)trips; i++)", "for (long i = 0; i < end; i++)"]
        head = self.pick(*heads, *others * (not self.is_tame))
        if self.mode == "lambda":
            each = self.pick("each", "each_by_halves")
            loop = f"{pragma}\n{each}(trips, [&](long i) {{\n{body}\n}});"
        else:
            loop = self.pick(f"{pragma}\n{head} {{\n{body}\n}}", f"{head} {{ {pragma}\n{body}\n}}")
        return "\n".join(
            [
                *self.helpers,
                f"void {self.name}(long trips, struct run *run) {{",
                "void *const one[] = {run->one[0], run->one[1], run->one[2]};",
                "uint32_t zero = 0, last = run->last, fails_at = run->fails_at;",
                "long end = trips; escape(&end);",
                f"{{ {loop} }}",
                "out: observe(run), mix(run, zero);\n}\n",
            ]
        )

    def entry(self) -> str:
        return f"{{{self.name}, {{{', '.join(tally.entry(self.mode) for tally in self.tallies)}}}}}"


def main(seed: str, count: str, language: str) -> None:
    choose = random.Random(int(seed))
    functions = [Function(choose, n, language == "c++") for n in range(int(count))]
    print('#include "prelude.h"', *(function.text() for function in functions), sep="\n")
    print(f"const struct loop loops[] = {{{', '.join(it.entry() for it in functions)}}};")
    print(f"const int loop_count = {count};")


main(*sys.argv[1:])
