"""The encoder's vocabulary, extended by the medical and misspelt words that it lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from reviewcore.text.batch import TokenBatch
from reviewcore.text.tokens import TOKEN, normalise
from reviewcore.text.vocabulary import UNKNOWN, Vocabulary

#: One slip in a shorter word too often gives another word.
MIN_REPAIRED_LETTERS = 6


class Lexicon:
    """The vocabulary's words keep their ids. `telling` words are also found when misspelt."""

    def __init__(self, known: Vocabulary, added: Sequence[str], telling: Sequence[str]) -> None:
        self.known, self.added, self.telling = known, added, telling
        self.words = [*known.words, *added]
        self.look_up = lru_cache(100_000)(self._look_up)

    def __len__(self) -> int:
        return len(self.words)

    def reread(self, texts: Sequence[str], batch: TokenBatch) -> TokenBatch:
        """The batch, with a second look at each word that the vocabulary did not know."""
        ids = batch.ids.copy()
        unknown = np.flatnonzero(ids == UNKNOWN)
        sentences = batch.sentence_of_token[unknown]
        places = unknown - batch.first_tokens[sentences]
        found, last, tokens = [], -1, []
        for sentence, place in zip(sentences.tolist(), places.tolist(), strict=True):
            if sentence != last:
                text = texts[batch.review_of_sentence[sentence]]
                last, tokens = sentence, TOKEN.findall(text, *batch.spans[sentence].tolist())
            found.append(self.look_up(tokens[place]))
        ids[unknown] = found
        return replace(batch, ids=ids)

    def _look_up(self, token: str) -> int:
        word = normalise(token).removesuffix("'s")
        if word in self._index:
            return self._index[word]
        if MIN_REPAIRED_LETTERS - 1 <= len(word) <= 24:
            return next((self._slips[s] for s in _shortened(word) if s in self._slips), UNKNOWN)
        return UNKNOWN

    @cached_property
    def _index(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words)}

    @cached_property
    def _slips(self) -> dict[str, int]:
        """Two words are one slip apart if dropping up to a letter from each makes them equal."""
        return {s: self._index[word] for word in self.telling[::-1] for s in _shortened(word)}


def _shortened(word: str) -> Iterator[str]:
    yield word
    # People seldom get the first letter wrong.
    yield from (word[:i] + word[i + 1 :] for i in range(1, len(word)))
