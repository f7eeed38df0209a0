"""A correction to the detector's evidence, learnt from a team's own labels.

It is linear in the old evidence, a review's words and word pairs, and its mean sentence vector, so
each sentence's part in it is exact. It never touches the evidence of machine wording.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from reviewcore.deception.discrete import NORM_SMOOTHING
from reviewcore.deception.features import TERM_SPACE, Terms
from reviewcore.encoding.weights import read_model, write_model

#: Prior standard deviations of a term's weight, from cautious to bold. Labels choose among them.
FREEDOMS = (0.3, 1.0, 2.5, 6.0)
# Those of the scale about 1 and the offset about 0, and the vector's as a share of a term's.
_SCALE_FREEDOM, _OFFSET_FREEDOM, _VECTOR_SHARE = 0.25, 0.15, 0.5
# The old evidence always keeps a say, since labels cover only some kinds of fake.
_SCALES = (0.2, 1.5)
_COVERED = (0.02, 0.95)
_MAX_TERMS = 100_000
_INNER_FOLDS = 3
_TONE_SMOOTHING = 2


class Rescaling(NamedTuple):
    """A scale and an offset. Labels say nothing of scores beyond `low` and `high`, where the old
    evidence keeps its full say: they must not make it forget a kind of fake that they lack."""

    scale: float
    offset: float
    low: float
    high: float

    def __call__(self, evidence: np.ndarray) -> np.ndarray:
        return evidence + (self.scale - 1) * evidence.clip(self.low, self.high) + self.offset

    def slopes(self, evidence: np.ndarray) -> np.ndarray:
        return np.where((self.low < evidence) & (evidence < self.high), self.scale, 1)


class Corrected(NamedTuple):
    #: For each review: its evidence, and the part of it that its wording earned from the labels.
    evidence: np.ndarray
    learnt: np.ndarray
    #: For each sentence, its review's evidence without it. For each of the terms, its push.
    without: np.ndarray
    term_pushes: np.ndarray


class Correction:
    def __init__(
        self,
        rescaling: Rescaling,
        terms: np.ndarray,
        term_weights: np.ndarray,
        direction: np.ndarray,
        centre: np.ndarray,
    ) -> None:
        self.rescaling = rescaling
        self.terms, self.term_weights = terms, term_weights
        self.direction, self.centre = direction, centre
        self._weights = np.zeros(TERM_SPACE, np.float32)
        self._weights[terms] = term_weights

    def apply(
        self, evidence: np.ndarray, without: np.ndarray, terms: Terms, thoughts: np.ndarray
    ) -> Corrected:
        """Corrects each review's `evidence`, and for each sentence the evidence `without` it."""
        batch, weights = terms.batch, self._weights[terms.term]
        owner = batch.review_of_sentence
        whole, own = terms.sums(np.column_stack([np.ones_like(weights), weights]))
        leanings = (thoughts - self.centre) @ self.direction
        leaning = np.add.reduceat(leanings, batch.first_sentences)

        def wording(sums: np.ndarray, leaning: np.ndarray, sentences: np.ndarray) -> np.ndarray:
            return sums[:, 1] / _norm(sums[:, 0]) + leaning / np.maximum(sentences, 1)

        learnt = wording(whole, leaning, batch.counts)
        rest = wording(whole[owner] - own, leaning[owner] - leanings, batch.counts[owner] - 1)
        return Corrected(
            self.rescaling(evidence) + learnt,
            learnt,
            self.rescaling(without) + rest,
            weights / _norm(whole[terms.review, 0]),
        )

    def evidence(self, readings: "Readings") -> np.ndarray:
        by_vector = (readings.thoughts - self.centre) @ self.direction
        learnt = readings.terms @ self._weights + by_vector
        return self.rescaling(readings.evidence) + learnt

    def save(self, folder: Path, detector_digest: str) -> None:
        config = {"detector": detector_digest, "rescaling": self.rescaling._asdict()}
        arrays = ("terms", "term_weights", "direction", "centre")
        write_model(folder, config, {name: torch.tensor(getattr(self, name)) for name in arrays})

    @classmethod
    def load(cls, folder: Path, detector_digest: str) -> tuple["Correction", str]:
        """The correction and its digest. It fits only the detector that it was learnt on."""
        with read_model(folder) as stored:
            if stored.config["detector"] != detector_digest:
                raise ValueError("another detector")
            arrays = {name: tensor.numpy() for name, tensor in stored.tensors.items()}
            return cls(Rescaling(**stored.config["rescaling"]), **arrays), stored.digest


def _norm(terms: np.ndarray) -> np.ndarray:
    return np.sqrt(terms + NORM_SMOOTHING)


class Readings(NamedTuple):
    """What a correction is fitted on, with a row for each review."""

    evidence: np.ndarray
    terms: sparse.csr_array
    thoughts: np.ndarray

    @classmethod
    def of(cls, evidence: np.ndarray, terms: Terms, thoughts: np.ndarray) -> "Readings":
        batch = terms.batch
        values = 1 / _norm(np.bincount(terms.review)[terms.review])
        shape = (len(batch), TERM_SPACE)
        return cls(
            evidence,
            sparse.csr_array((values.astype(np.float32), (terms.review, terms.term)), shape),
            np.add.reduceat(thoughts, batch.first_sentences) / batch.counts[:, None],
        )

    @classmethod
    def joined(cls, parts: Sequence["Readings"]) -> "Readings":
        evidence, terms, thoughts = zip(*parts, strict=True)
        return cls(np.concatenate(evidence), sparse.vstack(terms, "csr"), np.vstack(thoughts))

    def take(self, rows: np.ndarray) -> "Readings":
        return Readings(self.evidence[rows], self.terms[rows], self.thoughts[rows])


def folds(fake: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """A fold for each review. A group stays whole, and each class is dealt out evenly."""
    _, group = np.unique(groups, return_inverse=True)
    members = np.column_stack([np.bincount(group, side) for side in (fake, ~fake)])
    members = members / members.sum(0).clip(1)
    shuffled = np.random.default_rng(0).permutation(len(members))
    filled, fold = np.zeros((count, 2)), np.zeros(len(members), int)
    for one in shuffled[np.argsort(-members[shuffled].max(1), kind="stable")]:
        fold[one] = (filled @ members[one]).argmin()
        filled[fold[one]] += members[one]
    return fold[group]


def head_start(evidence: np.ndarray, fake: np.ndarray, weights: np.ndarray) -> float:
    """How much evidence the labelled reviews share merely by having been picked for labelling.

    A queue shows high scorers, so even a perfect detector scores both classes high there. This is
    the shift that makes the old evidence fit the labels, with both classes weighing the same. It is
    never negative: no queue picks low scorers, so fakes that score low are misses to be learnt.
    """
    from scipy.optimize import brentq
    from scipy.special import expit

    def excess(shift: float) -> float:
        return float(weights @ (expit(evidence - shift) - fake))

    return brentq(excess, 0, evidence.max() + 1) if excess(0) > 0 else 0.0


def balanced(fake: np.ndarray, critical: np.ndarray) -> np.ndarray:
    """Weights under which both classes count the same, among critical reviews and among the rest.

    So neither the labels' share of fakes nor a review's being critical is taken for evidence. They
    add up to the size of a balanced set that would tell as much.
    """
    tone = critical.astype(int)
    fakes = np.bincount(tone, fake) + _TONE_SMOOTHING * fake.mean()
    share = (fakes / (np.bincount(tone) + _TONE_SMOOTHING))[tone]
    weights = np.where(fake, 1 - share, share)
    return weights * weights.sum() / np.where(fake, weights[fake].sum(), weights[~fake].sum())


def fit_correction(
    readings: Readings, fake: np.ndarray, critical: np.ndarray, groups: np.ndarray
) -> Correction:
    """Needs both classes. Reviews of one group are never used to check each other."""
    fold, weights = folds(fake, groups, _INNER_FOLDS), balanced(fake, critical)
    start = head_start(readings.evidence, fake, weights)
    held_out = np.tile(readings.evidence, (len(FREEDOMS), 1))
    for number in np.unique(fold):
        taught, held = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        if len(np.unique(fake[taught])) == 2:
            own = balanced(fake[taught], critical[taught])
            fitted = _fits(readings.take(taught), fake[taught], own, start, FREEDOMS)
            unseen = readings.take(held)
            held_out[:, held] = [correction.evidence(unseen) for correction in fitted]
    losses = _losses(held_out - start, fake) * weights
    # The most cautious fit that is within half a standard error of the best.
    gaps = losses - losses[losses.sum(1).argmin()]
    chosen = np.argmax(gaps.sum(1) <= gaps.std(1) * np.sqrt(len(fake)) / 2)
    return next(_fits(readings, fake, weights, start, [FREEDOMS[chosen]]))


def _losses(logits: np.ndarray, fake: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, np.where(fake, -logits, logits))


def _fits(
    readings: Readings,
    fake: np.ndarray,
    weights: np.ndarray,
    start: float,
    freedoms: Sequence[float],
) -> Iterator[Correction]:
    """Logistic regression under Gaussian priors that are centred on changing nothing."""
    from scipy.optimize import minimize
    from scipy.special import expit

    old, all_terms, thoughts = readings
    reviews = np.bincount(all_terms.indices)
    terms = np.flatnonzero(reviews > 1)
    terms = np.sort(terms[np.argsort(-reviews[terms], kind="stable")[:_MAX_TERMS]])
    by_term = all_terms[:, terms].astype(float)
    centre = thoughts.mean(0)
    spread = max(float(np.sqrt(thoughts.var(0).sum())), 1e-6)
    vectors = (thoughts - centre) * _VECTOR_SHARE / spread
    level = old - start
    low, high = np.quantile(old, _COVERED).tolist()
    covered = old.clip(low, high) - start

    for freedom in freedoms:
        # Each parameter is in units of its prior. The scale turns about the labels' own level.
        dense = np.column_stack(
            [covered * _SCALE_FREEDOM, np.full_like(level, _OFFSET_FREEDOM), vectors * freedom]
        )

        def loss(values: np.ndarray, dense: np.ndarray, freedom: float) -> tuple[float, np.ndarray]:
            of_dense, of_terms = np.split(values, [dense.shape[1]])
            logits = level + dense @ of_dense + by_term @ of_terms * freedom
            errors = weights * (expit(logits) - fake)
            slopes = np.concatenate([errors @ dense, errors @ by_term * freedom]) + values
            return weights @ _losses(logits, fake) + values @ values / 2, slopes

        values = minimize(
            loss,
            np.zeros(dense.shape[1] + len(terms)),
            (dense, freedom),
            "L-BFGS-B",
            jac=True,
            options={"ftol": 1e-5, "maxcor": 5},
        ).x
        (stretch, shift), of_vector, of_terms = np.split(values, [2, dense.shape[1]])
        scale = float(np.clip(1 + stretch * _SCALE_FREEDOM, *_SCALES))
        yield Correction(
            Rescaling(scale, float(shift * _OFFSET_FREEDOM + (1 - scale) * start), low, high),
            terms.astype(np.int32),
            (of_terms * freedom).astype(np.float32),
            (of_vector * freedom * _VECTOR_SHARE / spread).astype(np.float32),
            centre.astype(np.float32),
        )
