"""A map of a collection in two dimensions, on which similar reviews lie together."""

from typing import NamedTuple

import numpy as np

from reviewcore.forensics.neighbours import nearest, unit

MAX_MAPPED = 4000
_NEIGHBOURS, _PUSHES, _ROUNDS = 8, 12, 150


class Layout(NamedTuple):
    rows: np.ndarray
    #: An x and a y for each of `rows`. Only nearness has a meaning, and the axes have none.
    points: np.ndarray


def lay_out(vectors: np.ndarray, keep: np.ndarray | None = None, limit: int = MAX_MAPPED) -> Layout:
    """A large collection gets a fixed random sample, of which up to half is taken from `keep`.

    From the principal components, neighbours attract and random pairs repel, as in UMAP.
    """
    chance = np.random.default_rng(0)
    wanted = np.zeros(0, int) if keep is None else np.asarray(keep, int)[: limit // 2]
    drawn = chance.choice(len(vectors), min(len(vectors), 2 * limit), replace=False)
    rows = np.r_[np.unique(wanted), drawn[~np.isin(drawn, wanted)]]
    rows = np.sort(rows[vectors[rows].any(1)][:limit])
    if len(rows) < 2:
        return Layout(rows, np.zeros((len(rows), 2), np.float32))
    shown = unit(vectors[rows])
    centred = shown - shown.mean(0)
    x, y = (centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]).T
    # As complex numbers, a point is one value to gather and a pair's gap is one subtraction.
    points = (x + 1j * y).astype(np.complex64)
    points *= 4 / max(points.std(), 1e-6)
    points += chance.normal(0, 0.01, 2 * len(rows)).astype(np.float32).view(np.complex64)
    count = min(_NEIGHBOURS, max(1, len(rows) // 4))
    others = nearest(shown, shown, count, exclude=np.arange(len(rows)))[0]
    for step in np.linspace(0.5, 0.01, _ROUNDS).tolist():
        gaps = points[others] - points[:, None]
        pulls = gaps / (1 + np.abs(gaps) ** 2)
        moves = pulls.sum(1)
        np.subtract.at(moves, others.ravel(), pulls.ravel())
        gaps = points[:, None] - points[chance.integers(len(rows), size=(len(rows), _PUSHES))]
        squares = np.abs(gaps) ** 2
        moves += 4 * (gaps / ((0.3 + squares) * (1 + squares))).sum(1)
        points += step * moves
    return Layout(rows, np.column_stack([points.real, points.imag]))
