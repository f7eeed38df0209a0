"""How sure the network must be, as judged on real sentences that it has not learnt from."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit, logit

from reviewcore.complaints.finder import ComplaintFinder
from reviewcore.complaints.outputs import LISTED
from reviewcore.training.complaint_data import SHOP, VAPE_CORPORA, LabelledSentence
from reviewcore.training.complaints.student import Lessons

_CANDIDATES = np.arange(25, 76, 5) / 100
#: Regulators read shop reviews, of which the labelled sentences have few complaints.
_SHOP_WEIGHT = 5
#: In log-odds. Each hit counts by degrees, so that no single sentence decides a threshold.
_BLUR = 0.4
#: A missed report costs more than a wrong quote, which is dismissed at a glance.
_RECALL_WEIGHT = 1.5
_MIN_POSITIVES = 10


def is_held_out(sentence: LabelledSentence) -> bool:
    """A quarter of the vape threads and reviews. The checksum's lowest bits chose the test part."""
    return sentence.source in VAPE_CORPORA and zlib.crc32(sentence.group.encode()) // 4 % 4 == 1


def best_threshold(odds: np.ndarray, true: np.ndarray, weights: np.ndarray) -> float:
    """The chance with the best weighted F-score, or one half if too few are true to tell."""
    if true.sum() < _MIN_POSITIVES:
        return 0.5
    said = expit((odds - logit(_CANDIDATES)[:, None]) / _BLUR)
    scores = (said * true) @ weights / ((said + _RECALL_WEIGHT * true) @ weights)
    return float(_CANDIDATES[scores.argmax()])


def choose_thresholds(
    trial: ComplaintFinder, taught: Lessons, labelled: Sequence[LabelledSentence], rows: np.ndarray
) -> list[float]:
    """The chances that list a sentence, from a `trial` network that never saw `rows`."""
    batch, truth = taught.batch.take(rows), taught.truth[rows].numpy()
    with torch.no_grad():
        words, thoughts = trial.words[batch.ids], taught.thoughts[rows].float()
        odds = trial.reader(words, batch.lengths, thoughts)[0].numpy()
    weights = np.array([_SHOP_WEIGHT if labelled[row].source == SHOP else 1 for row in rows])
    return [best_threshold(odds[:, i], truth[:, i], weights) for i in LISTED]
