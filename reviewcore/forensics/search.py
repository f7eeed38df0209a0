"""Search by meaning. It is exact at every size: one pass over a million vectors is quick enough."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reviewcore.forensics.fingerprints import fingerprint
from reviewcore.forensics.neighbours import unit
from reviewcore.review import Review, TextScores
from reviewcore.text.sentences import split_sentences

_BLOCK = 1 << 16
#: Below this share of a block, gathering the allowed rows beats reading them all.
_GATHER_SHARE = 0.1
_WORDS_WEIGHT, _LEAST_MATCH, _NEAR_BEST, _MAX_SENTENCES = 0.4, 0.45, 0.08, 3


class Hit(NamedTuple):
    row: int
    similarity: float


class Match(NamedTuple):
    start: int
    end: int
    similarity: float


class SearchIndex:
    """Vectors in the order added. One thread may add while others search."""

    def __init__(self) -> None:
        self._blocks: tuple[np.ndarray, ...] = ()

    def __len__(self) -> int:
        return sum(map(len, self._blocks))

    def add(self, vectors: np.ndarray) -> None:
        for start in range(0, len(vectors), _BLOCK):
            kept, block = self._blocks, unit(vectors[start : start + _BLOCK])
            # NaN compares as false, so a review that could not be read never matches.
            block[~block.any(1)] = np.nan
            if kept and len(kept[-1]) + len(block) <= _BLOCK // 4:
                kept, block = kept[:-1], np.concatenate([kept[-1], block])
            self._blocks = (*kept, block)

    def search(
        self, query: np.ndarray, k: int = 10, allowed: np.ndarray | None = None
    ) -> list[Hit]:
        """The best rows first. `allowed` is true for each row that passes the filters."""
        if k < 1 or not query.any():
            return []
        asked = unit(query[None])[0]
        rows, best, start = np.zeros(0, int), np.zeros(0, np.float32), 0
        for block in self._blocks:
            places = np.arange(len(block))
            if allowed is not None:
                places = np.flatnonzero(allowed[start : start + len(block)])
            few = len(places) < _GATHER_SHARE * len(block)
            scores = block[places] @ asked if few else (block @ asked)[places]
            better = scores > (best[-1] if len(best) == k else -np.inf)
            rows, best = np.r_[rows, places[better] + start], np.r_[best, scores[better]]
            order = np.argsort(-best, kind="stable")[:k]
            rows, best, start = rows[order], best[order], start + len(block)
        return list(map(Hit, rows.tolist(), best.clip(-1, 1).tolist()))


def matching_sentences(
    query: str, texts: Sequence[str], score_texts: Callable[[list[Review]], list[TextScores]]
) -> list[list[Match]]:
    """For each text, the few sentences closest to the query in meaning and words, best first.

    `score_texts` is an Analyzer's. Pass a page of results at once.
    """
    spans = [split_sentences(text) for text in texts]
    pieces = [query, *(t[a:b] for t, own in zip(texts, spans, strict=True) for a, b in own)]
    vectors = unit(np.array([one.vector for one in score_texts(list(map(Review, pieces)))]))
    prints = fingerprint(pieces)
    stems, asked = prints.terms >> 2, prints.term_counts[0]
    owners = np.repeat(np.arange(len(pieces)), prints.term_counts)
    words = np.bincount(owners, np.isin(stems, stems[:asked]), len(pieces)) / max(asked, 1)
    cosines = vectors @ vectors[0]
    scores = cosines + _WORDS_WEIGHT * words + _LEAST_MATCH * (words == 1)
    matches, start = [], 1
    for own in spans:
        part = scores[start : start + len(own)]
        least = max(_LEAST_MATCH, part.max(initial=0) - _NEAR_BEST)
        best = [i for i in np.argsort(-part)[:_MAX_SENTENCES].tolist() if part[i] >= least]
        matches.append([Match(own[i][0], own[i][1], float(cosines[start + i])) for i in best])
        start += len(own)
    return matches
