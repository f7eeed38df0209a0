"""What the teacher knows about single words, which is how rare symptoms reach the network."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reviewcore.complaints.lexicon import MIN_REPAIRED_LETTERS, Lexicon
from reviewcore.complaints.outputs import LISTED
from reviewcore.encoding.model import Encoder
from reviewcore.text.tokens import TOKEN, normalise
from reviewcore.text.vocabulary import SPECIAL_WORDS, UNKNOWN

_MEANING_SIZE = 72
_TAUGHT_SIZE = 96
_TELLING = 0.5


class WordFacts(NamedTuple):
    lexicon: Lexicon
    #: Each word's general meaning, and everything known of it.
    meanings: np.ndarray
    all: np.ndarray


def missing_words(encoder: Encoder, texts: Iterable[str], min_count: int) -> list[str]:
    """The words of these texts that the encoder does not know, commonest first."""
    typed = Counter(token for text in texts for token in TOKEN.findall(text))
    counts: Counter[str] = Counter()
    for token, count in typed.items():
        if encoder.vocabulary.lookup[token] == UNKNOWN:
            counts[normalise(token).removesuffix("'s")] += count
    return [w for w, count in counts.most_common() if count >= min_count and w.isalpha()]


def word_facts(
    encoder: Encoder, added: list[str], general: np.ndarray, taught: np.ndarray, chances: np.ndarray
) -> WordFacts:
    """From each word's vector before and after the teacher's training, and its chances alone."""
    words = [*encoder.vocabulary.words, *added]
    strength = chances[:, LISTED].max(1)
    telling = [
        words[i]
        for i in np.argsort(-strength, kind="stable")[: (strength >= _TELLING).sum()]
        if len(words[i]) >= MIN_REPAIRED_LETTERS and words[i].isalpha()
    ]
    own = encoder.sentences.words.detach().numpy()
    own = np.pad(0.5 * (own - own.mean(0)) / own.std(), [(0, len(added)), (0, 0)])
    meanings = _principal(general, _MEANING_SIZE)
    facts = np.hstack([meanings, _principal(taught, _TAUGHT_SIZE), 2 * np.sqrt(chances), own])
    meanings[: len(SPECIAL_WORDS)] = facts[: len(SPECIAL_WORDS)] = 0
    return WordFacts(Lexicon(encoder.vocabulary, added, telling), meanings, facts)


def _principal(vectors: np.ndarray, size: int) -> np.ndarray:
    """The main components, half whitened, with an entry's typical size at one half."""
    centred = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    kept = centred @ (axes[:, -size:] / variances[-size:].clip(1e-6) ** 0.25)
    return 0.5 * kept / np.sqrt((kept**2).mean(1, keepdims=True) + 1e-9)
