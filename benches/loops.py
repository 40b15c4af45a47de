"""The parallel loops that are measured, and what each should reach."""

from collections.abc import Sequence
from dataclasses import dataclass

BASELINE, OURS = "clang-22", "atomcc"
BY_HAND, QUEUE, REDUCTION = "by hand", "prefetching by hand", "OpenMP reduction"


@dataclass(frozen=True)
class Loop:
    name: str
    program: str
    options: str
    defines: Sequence[str] = ()
    rewrites: Sequence[str] = (BY_HAND, REDUCTION)
    goal: float = 0.7
    """The least share of the best hand rewrite's speed, for a long loop."""
    libraries: Sequence[str] = ()


def random_adds(name: str, cell: str) -> list[Loop]:
    return [
        Loop(
            f"random {name} adds, 2^{power} cells",
            "scatter.c",
            "combine(on)",
            [f"CELL={cell}", f"CELLS={1 << power}"],
            (BY_HAND, QUEUE, REDUCTION),
        )
        for power in (8, 12, 14, 17, 20, 25)
    ]


LOOPS = [
    Loop("image histogram", "histogram.c", "combine(on)"),
    Loop("charge deposition", "deposit.c", "combine(on)"),
    Loop("k-means step", "kmeans.c", "combine(reduction)"),
    Loop("sparse gradient", "gradient.c", "combine(reduction)"),
    Loop("Monte Carlo", "monte-carlo.cpp", "combine(reduction)"),
    Loop(
        "oneTBB histogram",
        "tbb-histogram.cpp",
        "combine(reduction) reach(calls)",
        libraries=["-ltbb"],
    ),
    Loop("Bloom filter", "bloom.cpp", "ordering(relaxed) skip_unchanged(on)", goal=0.9),
    *random_adds("i64", "int64_t"),
    *random_adds("f64", "double"),
    Loop("each cell once, in order", "once.c", "combine(on)", rewrites=[]),
    Loop("each cell once, shuffled", "once.c", "combine(on)", ["SHUFFLED"], rewrites=[]),
    Loop("double sum", "sum.c", "combine(on)"),
    Loop("conditional counter", "count.c", "combine(on)"),
    Loop("running maximum", "maximum.c", "skip_unchanged(on)"),
    Loop("running float minimum", "minimum.c", "skip_unchanged(on)"),
    Loop("rising maximum", "maximum.c", "skip_unchanged(on)", ["RISING"]),
    Loop("graph relaxation", "relax.c", "skip_unchanged(on)"),
    Loop("float add per element", "sum.c", "backoff(on)", ["REAL=float", "WAITING"], [BY_HAND]),
]
