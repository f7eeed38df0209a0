"""Jin et al.'s joint model of text, aspects and reviewer, fitted to a collection in seconds.

The paper predicts b + sum(p[u, j] + c[j] x[j]) + d.s by stochastic gradient descent. Here the
same terms are solved in closed form, as a correction to the shipped prior, so that five
ratings change little and five thousand decide everything. The same model imputes each aspect.
With enough ratings a small network then turns the linear estimate into probabilities.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewcore.rating.estimates import best_guess, interval, whole_stars
from reviewcore.rating.ordinal import OrdinalNetwork

_FOLDS = 5
_MAX_FITTED = 40_000
_MIN_FOR_NETWORK = 200
_CHUNK = 50_000
# Each is the number of reviews at which a collection's own evidence counts for half.
_SHRINK_LEVEL, _SHRINK_SCORES, _SHRINK_TEXT = 8.0, 25.0, 150.0
_SHRINK_REVIEWER, _SHRINK_PRODUCT, _SHRINK_ERROR = 4.0, 15.0, 20.0
_SQUARED_WEIGHT = 0.5
_Z_80 = 1.2816


class Estimate(NamedTuple):
    score: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class JointModel:
    """All that may be used to estimate one score, a row for each review. Scores are on 1 to 5."""

    #: The shipped estimate and its standard error.
    prior: np.ndarray
    prior_error: np.ndarray
    #: The paper's s; a few readings of it; and its x, with NaN where a score is not given.
    text: np.ndarray
    readings: np.ndarray
    others: np.ndarray
    #: Whole numbers from 0, or -1 where unknown.
    reviewers: np.ndarray
    products: np.ndarray

    def cross_fit(self, scores: np.ndarray) -> Estimate:
        """Every row's estimate, from models that never saw its own score."""
        folds = np.arange(len(scores)) % _FOLDS
        estimates = np.zeros((3, len(scores)), np.float32)
        for fold in range(min(_FOLDS, len(scores))):
            estimates[:, folds == fold] = self.estimate(scores, folds == fold)
        return Estimate(*estimates)

    def estimate(self, scores: np.ndarray, wanted: np.ndarray) -> Estimate:
        """Estimates for the wanted rows. Their own scores serve only as each other's history."""
        known = np.isfinite(scores)
        teaching = known & ~wanted
        fitted = np.flatnonzero(teaching)
        fitted = fitted[:: max(1, -(-len(fitted) // _MAX_FITTED))]
        linear = self._linear(scores, fitted)
        residuals = np.where(known, scores - linear, 0).astype(np.float64)
        taught = np.stack([linear, *self._history(residuals, teaching)], 1)[fitted]
        parts = np.stack([linear, *self._history(residuals, known)], 1)[wanted]
        if len(fitted) >= _MIN_FOR_NETWORK and np.ptp(scores[fitted]) > 0.5:
            network = OrdinalNetwork(self._inputs(fitted, taught), scores[fitted])
            rows = np.flatnonzero(wanted)
            blocks = [network(self._inputs(rows[c], parts[c])) for c in _chunks(len(rows))]
            probabilities = np.concatenate(blocks)
            score = best_guess(probabilities, network.levels, _SQUARED_WEIGHT)
            low, high = interval(probabilities, network.levels)
        else:
            misses = (scores[fitted] - taught.sum(1)) / self.prior_error[fitted]
            factor = np.sqrt((misses @ misses + _SHRINK_ERROR) / (len(misses) + _SHRINK_ERROR))
            mean, error = parts.sum(1), factor * self.prior_error[wanted]
            score = mean.clip(1, 5)
            low, high = ((score + z * error).clip(1, 5) for z in (-_Z_80, _Z_80))
            if (scores[fitted] % 1 == 0).all():
                score = best_guess(whole_stars(mean, error), np.arange(1, 6), 2 * _SQUARED_WEIGHT)
        return Estimate(score, np.minimum(low, score), np.maximum(high, score))

    def _linear(self, scores: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        """b + c.x + d.s for every row; for the fitted rows, as if each had been left out."""
        linear = self.prior.astype(np.float32)
        if len(fitted) == 0:
            return linear
        columns = self._columns(fitted).astype(np.float64)
        shrink = np.full(columns.shape[1], _SHRINK_SCORES)
        shrink[0], shrink[-self.text.shape[1] :] = _SHRINK_LEVEL, _SHRINK_TEXT
        solver = np.linalg.solve(columns.T @ columns + np.diag(shrink), columns.T)
        weights = (solver @ (scores - linear)[fitted]).astype(np.float32)
        for chunk in _chunks(len(linear)):
            linear[chunk] += self._columns(chunk) @ weights
        leverage = (columns * solver.T).sum(1)
        linear[fitted] = scores[fitted] - (scores - linear)[fitted] / (1 - leverage)
        return linear

    def _columns(self, rows: np.ndarray | slice) -> np.ndarray:
        # A missing aspect stands at the prior's estimate, where the paper writes 0.
        prior = self.prior[rows, None]
        gaps = np.hstack([self.readings[rows], self.others[rows]]) - prior
        missing = np.isnan(self.others[rows])
        parts = [np.ones_like(prior), prior - 4, np.nan_to_num(gaps), missing, self.text[rows]]
        return np.hstack(parts, dtype=np.float32)

    def _history(self, residuals: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far each review's product and reviewer lean, judged from their other reviews.

        The reviewer's part is the paper's preference matrix: p[u, j] is learnt from the reviews
        in which u scores aspect j, with one more column that every review fills.
        """
        product = _lean(self.products, residuals, known, _SHRINK_PRODUCT)
        scored = np.column_stack([np.isfinite(self.others), np.ones(len(known), bool)])
        preferences = sum(
            column * _lean(self.reviewers, residuals, known & column, _SHRINK_REVIEWER)
            for column in scored.T
        )
        return product, preferences / scored.sum(1)

    def _inputs(self, rows: np.ndarray, parts: np.ndarray) -> np.ndarray:
        total = parts.sum(1, keepdims=True)
        others = self.others[rows]
        filled = np.where(np.isnan(others), total, others)
        bounds = np.hstack([filled, total])
        extremes = [bounds.min(1, keepdims=True), bounds.max(1, keepdims=True)]
        gaps = np.hstack([self.readings[rows], filled, *extremes]) - total
        whole = np.hstack([filled >= 4.9, np.isnan(others)])
        return np.hstack([total, parts[:, 1:], gaps, whole], dtype=np.float32)


def _lean(
    groups: np.ndarray, residuals: np.ndarray, known: np.ndarray, shrink: float
) -> np.ndarray:
    """The shrunken mean residual of the other known rows in each row's group."""
    counted = known & (groups >= 0)
    own = residuals * counted
    sums, counts = np.bincount(groups + 1, own), np.bincount(groups + 1, counted)
    return (sums[groups + 1] - own) / (counts[groups + 1] - counted + shrink)


def _chunks(length: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, length, _CHUNK))
