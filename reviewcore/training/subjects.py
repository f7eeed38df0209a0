"""The subjects that the detector has seen, by which a collection is known to be unfamiliar."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.cluster import KMeans

from reviewcore.analyzer import Analyzer
from reviewcore.deception.survey import familiarity
from reviewcore.encoding.meaning import TONE_SIZE
from reviewcore.training.corpora import Row, by_corpus

_ROWS_A_CORPUS = 500
_ROWS_A_SUBJECT = 40
_MARGIN = 0.04


def learn_subjects(analyzer: Analyzer, rows: Sequence[Row], seed: int) -> None:
    """A collection is unfamiliar if it lies clearly further out than every training corpus."""
    random = np.random.default_rng(seed)
    corpora = []
    for own in by_corpus(rows).values():
        chosen = [rows[i].review for i in random.permutation(own)[:_ROWS_A_CORPUS]]
        scores = [text for text in analyzer.score_texts(chosen) if text.stars is not None]
        corpora.append(np.array([text.vector[:-TONE_SIZE] for text in scores], np.float32))
    half = np.concatenate([vectors[::2] for vectors in corpora])
    centres = KMeans(1 + len(half) // _ROWS_A_SUBJECT, random_state=seed).fit(half).cluster_centers_
    detector = analyzer.detector
    detector.subjects = torch.nn.functional.normalize(torch.from_numpy(centres))
    known = [
        familiarity(vectors[1::2], detector.subjects.numpy())
        for vectors in corpora
        if len(vectors) > 1
    ]
    detector.familiar_from = min(known) - _MARGIN
