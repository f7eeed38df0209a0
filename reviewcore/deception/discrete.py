"""The linear layer over the discrete features."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from reviewcore.deception.features import CATEGORIES, TERM_SPACE, Terms, category_table, excess
from reviewcore.text.batch import TokenBatch
from reviewcore.text.vocabulary import Vocabulary

# About twenty words' worth. It keeps one striking sentence from counting as much as a whole review.
NORM_SMOOTHING = 1500.0


class DiscreteScores(NamedTuple):
    #: Each review's logits, and for each sentence its review's logits without it.
    logits: np.ndarray
    without: np.ndarray
    #: The reviews' terms, what each adds to each logit, and each category's excess.
    terms: Terms
    term_pushes: np.ndarray
    excess: np.ndarray


class DiscreteLayer(nn.Module):
    """Terms are weighted by rarity and scaled to unit length. Categories enter as rates."""

    def __init__(self, vocabulary: Vocabulary, outputs: int) -> None:
        super().__init__()
        self.words = len(vocabulary)
        self._table = torch.from_numpy(category_table(vocabulary))
        self.set(
            terms=torch.zeros(0, dtype=torch.int32),
            rarity=torch.zeros(0),
            term_weights=torch.zeros(0, outputs),
            usual=torch.zeros(len(CATEGORIES)),
            category_weights=torch.zeros(len(CATEGORIES), outputs),
            bias=torch.zeros(outputs),
        )

    def set(self, **tensors: Tensor) -> None:
        """Replace some of the weights. `terms` lists the terms that have a rarity and weights."""
        for name, tensor in tensors.items():
            self.register_buffer(name, tensor)
        #: Each term's row, counted from 1. Row 0 is all zeros, for the terms not listed.
        self.rows = np.zeros(TERM_SPACE, np.int32)
        self.rows[self.array("terms")] = np.arange(len(self.array("terms"))) + 1
        self.rarities = np.pad(self.array("rarity"), (1, 0))
        self._weights = np.pad(self.array("term_weights"), [(1, 0), (0, 0)])

    def array(self, name: str) -> np.ndarray:
        return self.get_buffer(name).numpy()

    def counts(self, terms: Terms) -> tuple[np.ndarray, np.ndarray]:
        """Each category's count in each review, and what each sentence alone adds to it."""
        batch = terms.batch
        ids, firsts = torch.from_numpy(batch.ids), torch.from_numpy(batch.first_tokens)
        tokens = functional.embedding_bag(ids, self._table, firsts, mode="sum").numpy()
        pair = terms.term >= self.words
        whole, own = terms.sums(np.stack([~pair, pair, pair & (self.rows[terms.term] == 0)], 1))
        return np.hstack([np.add.reduceat(tokens, batch.first_sentences), whole]), np.hstack(
            [tokens, own]
        )

    def forward(self, batch: TokenBatch) -> DiscreteScores:
        terms = Terms(batch, self.words)
        rows = self.rows[terms.term]
        rarity = self.rarities[rows, None]
        pushes = self._weights.take(rows, 0) * rarity
        whole, own = terms.sums(np.hstack([rarity**2, pushes]))
        counts, own_counts = self.counts(terms)
        owner, usual = batch.review_of_sentence, self.array("usual")
        rates = excess(counts, batch.sizes, usual)
        rest = excess(counts[owner] - own_counts, batch.sizes[owner] - batch.lengths, usual)
        norms = np.sqrt(whole[:, :1] + NORM_SMOOTHING).astype(np.float32)
        return DiscreteScores(
            self._logits(whole, rates),
            self._logits(whole[owner] - own, rest),
            terms,
            pushes / norms[terms.review],
            rates,
        )

    def _logits(self, sums: np.ndarray, rates: np.ndarray) -> np.ndarray:
        by_terms = sums[:, 1:] / np.sqrt(sums[:, :1] + NORM_SMOOTHING)
        return by_terms + rates @ self.array("category_weights") + self.array("bias")
