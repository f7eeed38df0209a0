"""Sums, windows and components over rows that share a key. A key of -1 means unknown."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

_DAY_BITS = 23  # holds any date's ordinal, with room for a window on either side


def total(keys: np.ndarray, values: np.ndarray | float = 1.0) -> np.ndarray:
    """For each row, the sum of its group's values that are not NaN. NaN where it has no group."""
    weights = np.nan_to_num(np.broadcast_to(values, keys.shape).astype(np.float64))
    return np.where(keys < 0, np.nan, np.bincount(keys + 1, weights)[keys + 1])


def mean(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return total(keys, values) / total(keys, np.isfinite(values))


def mean_of_others(keys: np.ndarray, values: np.ndarray, shrink: float) -> np.ndarray:
    """The mean without the row's own value, drawn towards the collection's by `shrink` rows."""
    known = np.isfinite(values)
    overall = values[known].mean() if known.any() else np.nan
    others = total(keys, values) - np.nan_to_num(values)
    return (others + shrink * overall) / (total(keys, known) - known + shrink)


def largest(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    best = np.full(keys.max(initial=0) + 2, np.nan)
    np.fmax.at(best, keys + 1, values.astype(np.float64))
    return np.where(keys < 0, np.nan, best[keys + 1])


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A key for each combination of two keys."""
    codes = np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]
    return np.where((first < 0) | (second < 0), -1, codes)


def distinct(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, how many different known values its group holds."""
    return np.nan_to_num(total(keys, 1 / total(joined(keys, values)))).round().astype(np.int32)


def members(keys: np.ndarray) -> list[np.ndarray]:
    """The rows of each key that occurs, in order of key."""
    rows = np.flatnonzero(keys >= 0)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1) if len(rows) else []


def components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A key for the rows that the pairs join, and -1 for a row in no pair."""
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    keys = connected_components(graph, directed=False)[1]
    return np.where(total(keys) > 1, keys, -1)


class Timeline:
    """The dated rows of every group, in order of group and day."""

    def __init__(self, keys: np.ndarray, days: np.ndarray) -> None:
        rows = np.flatnonzero((keys >= 0) & (days >= 0))
        stamps = keys[rows].astype(np.int64) << _DAY_BITS | days[rows]
        order = np.argsort(stamps, kind="stable")
        self.rows, self.stamps, self._count = rows[order], stamps[order], len(keys)

    def around(self, reach: int, values: np.ndarray | None = None) -> np.ndarray:
        """For each row, how many of its group lie within `reach` days, or their values' sum."""
        low = np.searchsorted(self.stamps, self.stamps - reach)
        high = np.searchsorted(self.stamps, self.stamps + reach, "right")
        sums = np.arange(len(self.rows) + 1.0)
        if values is not None:
            sums[1:] = np.cumsum(np.nan_to_num(values[self.rows]))
        found = np.full(self._count, np.nan)
        found[self.rows] = sums[high] - sums[low]
        return found

    def pairs(self, reach: int, step: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that stand `step` places apart in one group, within `reach` days."""
        close = self.stamps[step:] - self.stamps[:-step] <= reach
        return self.rows[:-step][close], self.rows[step:][close]
