"""What a rating is expected to be before a collection has taught anything about it."""

from typing import Literal, NamedTuple

import numpy as np

#: The overall rating; an aspect that the head was taught; an aspect read from the sentences
#: that mention it.
Kind = Literal["overall", "taught", "mentioned"]


class Clues(NamedTuple):
    """For each review, on 1 to 5. The last two are NaN where the review does not give them."""

    text_stars: np.ndarray
    text_estimate: np.ndarray
    rating: np.ndarray
    other_aspects: np.ndarray

    def case(self) -> np.ndarray:
        return np.isfinite(self.rating) + 2 * np.isfinite(self.other_aspects)

    def columns(self) -> np.ndarray:
        gaps = [np.nan_to_num(clue - self.text_stars) for clue in self[1:]]
        return np.stack([np.ones_like(self.text_stars), self.text_stars - 4, *gaps], 1)


class Prior(NamedTuple):
    """A linear model and its error for each of the four cases of which clues are given."""

    weights: list[list[float]]
    errors: list[float]

    def predict(self, clues: Clues) -> tuple[np.ndarray, np.ndarray]:
        case = clues.case()
        weights = np.array(self.weights, np.float32)[case]
        return clues.text_stars + (clues.columns() * weights).sum(1), np.array(self.errors)[case]

    @classmethod
    def fit(cls, clues: Clues, scores: np.ndarray, importance: np.ndarray) -> "Prior":
        """Each case is fitted on the reviews that have its clues, with any others hidden."""
        weights, errors = [], []
        absent = np.full_like(scores, np.nan)
        for case in range(4):
            shown = clues._replace(
                rating=clues.rating if case & 1 else absent,
                other_aspects=clues.other_aspects if case & 2 else absent,
            )
            share = importance * (shown.case() == case)
            share = share / max(share.sum(), 1e-9)
            columns, gaps = shown.columns(), scores - clues.text_stars
            gram = columns.T @ (columns * share[:, None]) + 1e-3 * np.eye(columns.shape[1])
            solution = np.linalg.solve(gram, columns.T @ (gaps * share))
            weights.append(solution.tolist())
            errors.append(float(np.sqrt(share @ (gaps - columns @ solution) ** 2)))
        return cls(weights, errors)
