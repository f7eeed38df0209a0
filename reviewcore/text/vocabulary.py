"""The words that the models know, and what is known about each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewcore.text.tokens import normalise

UNKNOWN, NUMBER, START = 0, 1, 2
SPECIAL_WORDS = ("<unknown>", "<number>", "<start>")

_MAX_REMEMBERED = 300_000


class _Lookup(dict[str, int]):
    """Token as typed -> id. Each spelling is normalised once and then remembered."""

    def __init__(self, index: dict[str, int]) -> None:
        self.index = index

    def __missing__(self, token: str) -> int:
        word = normalise(token)
        fallback = NUMBER if word[:1].isdigit() else UNKNOWN
        found = self.index.get(word) or self.index.get(word.removesuffix("'s"), fallback)
        if len(self) < _MAX_REMEMBERED:
            self[token] = found
        return found


@dataclass(frozen=True)
class Vocabulary:
    """Words by falling frequency, each with its commonest Penn Treebank tag.

    Names of people, places and brands are tagged NNP, and words in no English dictionary FW.
    """

    words: Sequence[str]
    tags: Sequence[str]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    @cached_property
    def lookup(self) -> dict[str, int]:
        return _Lookup(self.index)

    @cached_property
    def is_word(self) -> np.ndarray:
        """False for punctuation, emoji and numbers."""
        mask = np.array([word[0].isalpha() for word in self.words])
        mask[UNKNOWN] = True
        return mask

    @cached_property
    def is_name(self) -> np.ndarray:
        """Unknown words count, since most names are rare."""
        mask = self.tagged("NNP")
        mask[UNKNOWN] = True
        return mask

    @cached_property
    def is_stop(self) -> np.ndarray:
        """True for the marks that close a sentence."""
        return np.array([not word.strip(".!?") for word in self.words])

    def tagged(self, *tags: str) -> np.ndarray:
        return np.isin(self.tags, tags)

    def membership(self, lists: Iterable[str]) -> np.ndarray:
        """A row for each word and a column for each list of space-separated words."""
        members = [[self.index[w] for w in words.split() if w in self.index] for words in lists]
        table = np.zeros((len(self), len(members)), bool)
        for column, ids in enumerate(members):
            table[ids, column] = True
        return table
