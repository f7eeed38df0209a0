"""Ratings and their scales, as people and platforms write them."""

from __future__ import annotations

import re

from reviewcore.review import Scale


def parse_scale(value: object) -> Scale | None:
    numbers = [float(n) for n in re.findall(r"\d+(?:\.\d+)?", str(value))]
    low, high = [1, *numbers][-2:] if numbers else (0, 0)
    return (low, high) if low < high else None
