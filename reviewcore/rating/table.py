"""A collection's scores as arrays: what may be used to predict a rating or to impute an aspect."""

from dataclasses import dataclass

import numpy as np

from reviewcore.rating.joint import Estimate, JointModel
from reviewcore.rating.model import (
    DEVIATION,
    ESTIMATES,
    MEAN,
    MENTIONS,
    PRESET_ODDS,
    STATE,
    RatingModel,
)
from reviewcore.rating.presets import KNOWN_ASPECTS, PRESETS, known_aspect
from reviewcore.rating.prior import Clues, Kind

_KNOWN_COLUMN = {name: i for i, name in enumerate(KNOWN_ASPECTS)}


@dataclass(frozen=True)
class RatingTable:
    """A row for each review. Scores are on 1 to 5, and NaN where they are not given."""

    model: RatingModel
    preset: str | None
    opinions: np.ndarray
    stars: np.ndarray
    aspects: dict[str, np.ndarray]
    reviewers: np.ndarray
    products: np.ndarray

    @property
    def shown(self) -> list[str]:
        """The collection's own aspects and a chosen preset's, or else the likeliest preset's."""
        if self.aspects and not self.preset:
            return list(self.aspects)
        likeliest = list(PRESETS)[self.opinions[:, PRESET_ODDS].sum(0, dtype=float).argmax()]
        covered = set(map(known_aspect, self.aspects))
        preset = PRESETS[self.preset or likeliest].aspects
        return [*self.aspects, *(name for name in preset if known_aspect(name) not in covered)]

    def predict(self) -> Estimate:
        """Overall ratings, from all but the review's own. Imputed aspects play no part."""
        return self.joint_model(None).cross_fit(self.stars)

    def impute(self, aspect: str) -> Estimate:
        """The aspect's estimate for each review that lacks it, and 0 for the others."""
        scores = self.aspects.get(aspect, np.full_like(self.stars, np.nan))
        missing = np.isnan(scores)
        estimates = np.zeros((3, len(scores)), np.float32)
        if missing.any():
            estimates[:, missing] = self.joint_model(aspect).estimate(scores, missing)
        return Estimate(*estimates)

    def mentions(self, aspect: str, rows: slice) -> list[bool | None]:
        """Whether each review speaks of the aspect. None where no words for it are known."""
        known = known_aspect(aspect)
        if known is None:
            return [None] * len(self.stars[rows])
        return (self.opinions[rows, MENTIONS.start + _KNOWN_COLUMN[known]] > 0).tolist()

    def clues(self, aspect: str | None) -> Clues:
        """What bears on an aspect or, given None, on the overall rating."""
        known = known_aspect(aspect) if aspect else None
        mean = self.opinions[:, MEAN].astype(np.float32)
        column = MEAN if known is None else ESTIMATES.start + _KNOWN_COLUMN[known]
        others = self._other_aspects(aspect)
        with np.errstate(invalid="ignore"):
            others_mean = np.nansum(others, 1) / np.isfinite(others).sum(1, dtype=np.float32)
        rating = self.stars if aspect else np.full_like(mean, np.nan)
        return Clues(mean, self.opinions[:, column].astype(np.float32), rating, others_mean)

    def joint_model(self, aspect: str | None) -> JointModel:
        kind: Kind = "overall"
        others = self._other_aspects(aspect)
        if aspect:
            kind = "taught" if known_aspect(aspect) in self.model.taught else "mentioned"
            others = np.column_stack([self.stars, others])
        clues = self.clues(aspect)
        doubt = clues.text_stars - self.opinions[:, DEVIATION]
        return JointModel(
            *self.model.priors[kind].predict(clues),
            text=self.opinions[:, STATE],
            readings=np.column_stack([clues.text_stars, clues.text_estimate, doubt]),
            others=others,
            reviewers=self.reviewers,
            products=self.products,
        )

    def _other_aspects(self, aspect: str | None) -> np.ndarray:
        others = [scores for name, scores in self.aspects.items() if name != aspect]
        return np.array(others, np.float32).reshape(len(others), len(self.stars)).T
