"""Which aspects drive a rating, and on which a reviewer is harsh or kind (Jin et al. 2016).

Pass only the scores that reviewers gave, on 1 to 5 with NaN for the rest. An imputed score is
partly made from the overall rating, so it would seem to drive it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from reviewcore.forensics.groups import mean_of_others

MIN_SCORES_FOR_DRIVERS, MIN_SCORES_FOR_PREFERENCE = 20, 5
_RIDGE, _SHRINK_PRODUCT, _SHRINK_REVIEWER = 2.0, 5.0, 3.0
_Z_95 = 1.96


class Driver(NamedTuple):
    aspect: str
    #: The paper's c: stars of overall rating for a star of this aspect, with a 95% interval.
    weight: float
    low: float
    high: float
    scores: int


class Preference(NamedTuple):
    aspect: str
    #: Stars above what others gave the same products, drawn towards 0 in a short history.
    lean: float
    scores: int


def drivers(stars: np.ndarray, aspects: Mapping[str, np.ndarray]) -> list[Driver]:
    """The strongest first. Aspects with too few scores are left out."""
    counts = {name: int(np.isfinite(scores + stars).sum()) for name, scores in aspects.items()}
    names = [name for name in aspects if counts[name] >= MIN_SCORES_FOR_DRIVERS]
    if not names:
        return []
    table = np.column_stack([aspects[name] for name in names]).astype(float)
    rows = np.isfinite(stars) & np.isfinite(table).any(1)
    table = table[rows] - np.nanmean(table[rows], 0)
    # A missing score stands where the review's other scores do; the paper writes 0.
    table = np.where(np.isnan(table), np.nanmean(table, 1, keepdims=True), table)
    table -= table.mean(0)
    overall = stars[rows] - stars[rows].mean()
    solver = np.linalg.solve(table.T @ table + _RIDGE * np.eye(len(names)), table.T)
    weights = solver @ overall
    # White's errors, since ratings near the top of the scale vary less than the rest.
    reaches = _Z_95 * np.sqrt(solver**2 @ (overall - table @ weights) ** 2)
    found = [
        Driver(name, weight, weight - reach, weight + reach, counts[name])
        for name, weight, reach in zip(names, weights.tolist(), reaches.tolist(), strict=True)
    ]
    return sorted(found, key=lambda driver: -driver.weight)


def preferences(
    rows: np.ndarray, products: np.ndarray, aspects: Mapping[str, np.ndarray]
) -> list[Preference]:
    """Of the reviewer who wrote `rows`. The arrays cover at least the products that they rated."""
    found = []
    for name, scores in aspects.items():
        given = rows[np.isfinite(scores[rows])]
        others = scores.copy()
        others[given] = np.nan
        if len(given) >= MIN_SCORES_FOR_PREFERENCE and np.isfinite(others).any():
            usual = mean_of_others(products + 1, others, _SHRINK_PRODUCT)[given]
            lean = (scores[given] - usual).sum() / (len(given) + _SHRINK_REVIEWER)
            found.append(Preference(name, float(lean), len(given)))
    return found
