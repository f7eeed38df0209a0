"""One number, and an interval, from probabilities over the steps of a rating scale."""

import numpy as np

COVERAGE = 0.8


def best_guess(probabilities: np.ndarray, levels: np.ndarray, weight: float) -> np.ndarray:
    """For each row, the x with the least expected |x - y| + weight * (x - y)².

    The median gives the least absolute error and the mean the least squared error. A guess
    between them keeps most of what each gains.
    """
    below = probabilities.cumsum(1) - probabilities
    # Between two levels the loss is a parabola; these are its lowest points, which fall in turn.
    lowest = (probabilities @ levels)[:, None] + (0.5 - below) / weight
    return np.minimum(lowest, levels).max(1)


def whole_stars(mean: np.ndarray, error: np.ndarray) -> np.ndarray:
    """The probabilities of one to five stars, where a bell curve is rounded to the nearest."""
    below = 0.5 + 0.5 * np.tanh(0.9 * (np.arange(1.5, 5) - mean[:, None]) / error[:, None])
    return np.diff(below, prepend=0, append=1)


def interval(probabilities: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The central 80%, with each level's probability spread to halfway to its neighbours."""
    edges = np.concatenate([[2 * levels[0] - levels[1]], levels, [2 * levels[-1] - levels[-2]]])
    edges = (edges[1:] + edges[:-1]) / 2
    below = probabilities.cumsum(1) - probabilities

    def quantile(share: float) -> np.ndarray:
        passed = ((share - below) / np.maximum(probabilities, 1e-9)).clip(0, 1)
        return (edges[0] + passed @ np.diff(edges)).clip(1, 5)

    return quantile((1 - COVERAGE) / 2), quantile((1 + COVERAGE) / 2)
