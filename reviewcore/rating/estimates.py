"""One number, and an interval, from probabilities over the steps of a rating scale."""

import numpy as np

COVERAGE = 0.8

# The median gives the least absolute error and the mean the least squared error. This weight
# on the squared error keeps most of what each gains.
_SQUARED_WEIGHT = 0.5


def best_guess(probabilities: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each row, the x with the least expected |x - y| + weight * (x - y)²."""
    below = probabilities.cumsum(1) - probabilities
    # Between two levels the loss is a parabola; these are its lowest points, which fall in turn.
    lowest = (probabilities @ levels)[:, None] + (0.5 - below) / _SQUARED_WEIGHT
    return np.minimum(lowest, levels).max(1)


def interval(probabilities: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The central 80%, with each level's probability spread to halfway to its neighbours."""
    edges = np.concatenate([[2 * levels[0] - levels[1]], levels, [2 * levels[-1] - levels[-2]]])
    edges = (edges[1:] + edges[:-1]) / 2
    below = probabilities.cumsum(1) - probabilities

    def quantile(share: float) -> np.ndarray:
        passed = ((share - below) / np.maximum(probabilities, 1e-9)).clip(0, 1)
        return (edges[0] + passed @ np.diff(edges)).clip(1, 5)

    return quantile((1 - COVERAGE) / 2), quantile((1 + COVERAGE) / 2)
