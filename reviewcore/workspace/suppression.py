"""Whether removals fall on criticism more than on praise that looks as suspicious."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from reviewcore.workspace.database import Scope

#: Reviews count as having the same score within this many log-odds.
BAND = 0.5
WARNING_RATIO, WARNING_P = 2.0, 0.01
MIN_REMOVALS = 10

_NEGATIVE, _POSITIVE = "stars < 2.5", "stars >= 3.5"


@dataclass(frozen=True, slots=True)
class Suppression:
    finding: Literal["warning", "no_sign", "too_few"]
    #: The counts cover the score bands that hold a removal and both kinds of review.
    negative_removed: int
    negative_total: int
    positive_removed: int
    positive_total: int
    #: How many times as often a negative review is removed. Infinite if no positive one is.
    ratio: float | None
    #: The chance of so great an excess if stars played no part.
    p_value: float | None


def suppression(scope: Scope) -> Suppression:
    """Mantel and Haenszel's risk ratio and one-sided test, over bands of equal score.

    All reviews count, decided or not, since looking only at criticism suppresses it too.
    """
    removed: Counter[tuple[int | None, bool]] = Counter()
    tables = []
    with scope.db.read() as sql:
        for evidence, negative in sql.execute(
            f"SELECT evidence, {_NEGATIVE} FROM reviews INDEXED BY reviews_by_status"
            " WHERE collection = ? AND status != 'open' AND status = 'removed'"
            f" AND ({_NEGATIVE} OR {_POSITIVE})",
            [scope.id],
        ):
            removed[None if evidence is None else math.floor(evidence / BAND), bool(negative)] += 1
        for band in {band for band, _ in removed}:
            within = "evidence IS NULL"
            if band is not None:
                within = f"evidence >= {band * BAND} AND evidence < {(band + 1) * BAND}"
            negatives, positives = sql.execute(
                f"SELECT count(*) FILTER (WHERE {_NEGATIVE}), count(*) FILTER (WHERE {_POSITIVE})"
                f" FROM reviews INDEXED BY reviews_by_evidence WHERE collection = ? AND {within}",
                [scope.id],
            ).fetchone()
            if negatives and positives:
                tables.append((removed[band, True], negatives, removed[band, False], positives))
    return compare(tables)


def compare(tables: list[tuple[int, int, int, int]]) -> Suppression:
    """From each band's negatives removed, negatives, positives removed and positives."""
    a_sum, n_sum, b_sum, p_sum = (sum(table[i] for table in tables) for i in range(4))
    if a_sum + b_sum < MIN_REMOVALS:
        return Suppression("too_few", a_sum, n_sum, b_sum, p_sum, None, None)
    above = below = excess = variance = 0.0
    for a, negatives, b, positives in tables:
        size, gone = negatives + positives, a + b
        above += a * positives / size
        below += b * negatives / size
        excess += a - gone * negatives / size
        variance += negatives * positives * gone * (size - gone) / (size**2 * (size - 1))
    ratio = above / below if below else math.inf
    p_value = math.erfc((excess - 0.5) / math.sqrt(2 * variance)) / 2 if variance else 1.0
    warned = ratio >= WARNING_RATIO and p_value < WARNING_P
    return Suppression(
        "warning" if warned else "no_sign", a_sum, n_sum, b_sum, p_sum, ratio, p_value
    )
