"""A bar chart of ratios, as SVG."""

import math
from collections.abc import Mapping
from html import escape

WIDTH, LABELS, MARGIN, TOP, BAR, GAP = 860, 220, 50, 62, 12, 12
COLOURS = ["#d55e00", "#0072b2", "#56b4e9"]


def ratios(title: str, groups: Mapping[str, Mapping[str, float]]) -> str:
    """One group of bars for each key, on a logarithmic axis. Bars start at 1."""
    values = [value for group in groups.values() for value in group.values()]
    series = list(dict.fromkeys(name for group in groups.values() for name in group))
    colours = dict(zip(series, COLOURS, strict=False))
    low, high = math.floor(math.log2(min(1, *values))), math.ceil(math.log2(max(2, *values)))
    bottom = TOP + len(values) * BAR + len(groups) * GAP

    def position(ratio: float) -> float:
        return LABELS + (math.log2(ratio) - low) / (high - low) * (WIDTH - LABELS - MARGIN)

    parts = [rectangle(0, 0, WIDTH, bottom + 24, "white"), text(10, 20, title, size=14)]
    for number, name in enumerate(series):
        left = LABELS + 100 * number
        parts += [rectangle(left, 34, BAR, BAR, colours[name]), text(left + 16, 44, name)]
    for ratio in (2.0**power for power in range(low, high + 1)):
        colour = "black" if ratio == 1 else "#dddddd"
        parts.append(rectangle(position(ratio), TOP - GAP / 2, 1, bottom - TOP, colour))
        parts.append(text(position(ratio), bottom + 10, f"{ratio:g}x", anchor="middle"))
    top = TOP
    for label, group in groups.items():
        parts.append(text(LABELS - 10, top + len(group) * BAR / 2 + 4, label, anchor="end"))
        for name, ratio in group.items():
            start, end = sorted((position(1), position(ratio)))
            parts.append(rectangle(start, top, end - start, BAR - 1, colours[name]))
            parts.append(text(end + 4, top + BAR - 2, f"{ratio:.1f}x", size=10))
            top += BAR
        top += GAP
    size = f'width="{WIDTH}" height="{bottom + 24}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height}" fill="{colour}"/>'


def text(x: float, y: float, words: str, size: int = 12, anchor: str = "start") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}">{escape(words)}</text>'
