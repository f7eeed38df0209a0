"""Reviews as flat arrays of word ids: the one tokenisation that every model reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reviewcore.text.sentences import split_sentences
from reviewcore.text.tokens import TOKEN
from reviewcore.text.vocabulary import UNKNOWN, Vocabulary


@dataclass(frozen=True)
class TokenBatch:
    #: Every token of every sentence of every review, in order.
    ids: np.ndarray
    #: Tokens in each sentence, and sentences in each review.
    lengths: np.ndarray
    counts: np.ndarray
    #: Each sentence's `[start, end)` in its review.
    spans: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def review_of_sentence(self) -> np.ndarray:
        return owners(self.counts)

    @cached_property
    def sentence_of_token(self) -> np.ndarray:
        return owners(self.lengths)

    @cached_property
    def review_of_token(self) -> np.ndarray:
        return owners(self.sizes)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Tokens in each review."""
        return np.bincount(self.review_of_sentence, self.lengths, len(self)).astype(np.int64)

    @cached_property
    def first_sentences(self) -> np.ndarray:
        return starts(self.counts)

    @cached_property
    def first_tokens(self) -> np.ndarray:
        return starts(self.lengths)

    def sentences_with(self, membership: np.ndarray) -> np.ndarray:
        """For each sentence and each list of words, whether it has one of them."""
        found = np.zeros((len(self.lengths), membership.shape[1]), bool)
        tokens, lists = np.nonzero(membership.take(self.ids, 0))
        found[self.sentence_of_token[tokens], lists] = True
        return found

    def take(self, reviews: Sequence[int] | np.ndarray) -> "TokenBatch":
        """These reviews, in this order."""
        counts = self.counts[reviews]
        return self.regroup(ranges(self.first_sentences[reviews], counts), counts)

    def regroup(self, sentences: np.ndarray, counts: np.ndarray) -> "TokenBatch":
        """Reviews made of these sentences, `counts` to each."""
        lengths = self.lengths[sentences]
        ids = self.ids[ranges(self.first_tokens[sentences], lengths)]
        return TokenBatch(ids, lengths, counts, self.spans[sentences])

    def keep_tokens(self, mask: np.ndarray) -> "TokenBatch":
        """The same sentences with only these tokens."""
        lengths = np.bincount(self.sentence_of_token[mask], minlength=len(self.lengths))
        return TokenBatch(self.ids[mask], lengths, self.counts, self.spans)


def tokenise(texts: Iterable[str], vocabulary: Vocabulary) -> TokenBatch:
    ids: list[int] = []
    lengths, counts, spans = [], [], []
    look_up = vocabulary.lookup.__getitem__
    for text in texts:
        sentences = split_sentences(text)
        for start, end in sentences:
            tokens = TOKEN.findall(text, start, end)
            ids += map(look_up, tokens)
            lengths.append(len(tokens))
        counts.append(len(sentences))
        spans += sentences
    return TokenBatch(
        np.array(ids, np.int64),
        np.array(lengths, np.int64),
        np.array(counts, np.int64),
        np.array(spans, np.int64).reshape(-1, 2),
    )


def masked(batch: TokenBatch, vocabulary: Vocabulary) -> TokenBatch:
    """The batch without closing punctuation, and with each run of names as one unknown word.

    Both tell which corpus a text came from, and a forger can change either at no cost, so the
    networks never see them. Every sentence keeps its first token.
    """
    name = vocabulary.is_name[batch.ids]
    keep = ~vocabulary.is_stop[batch.ids] & ~(name & np.roll(name, 1))
    keep[batch.first_tokens] = True
    return replace(batch, ids=np.where(name, UNKNOWN, batch.ids)).keep_tokens(keep)


def starts(lengths: np.ndarray) -> np.ndarray:
    """Where each of these consecutive runs begins."""
    return np.cumsum(lengths) - lengths


def owners(lengths: np.ndarray) -> np.ndarray:
    """For each item of these consecutive runs, the run that it belongs to."""
    return np.repeat(np.arange(len(lengths)), lengths)


def ranges(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(first, first + length)` for each pair, joined."""
    return np.arange(lengths.sum()) + np.repeat(firsts - starts(lengths), lengths)
