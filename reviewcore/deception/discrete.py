"""The linear layer over the discrete features."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from reviewcore.deception.features import CATEGORIES, PAIR_BUCKETS, Terms, category_table, excess
from reviewcore.text.batch import TokenBatch
from reviewcore.text.vocabulary import Vocabulary

# Keeps one striking word in a very short review from counting as the whole of its vocabulary.
NORM_SMOOTHING = 100.0


class DiscreteScores(NamedTuple):
    #: Each review's logits, and for each sentence its review's logits without it.
    logits: np.ndarray
    without: np.ndarray
    #: What each term and each category adds to each logit.
    terms: Terms
    term_pushes: np.ndarray
    excess: np.ndarray


class DiscreteLayer(nn.Module):
    """Terms are weighted by rarity and scaled to unit length. Categories enter as rates."""

    rarity: Tensor
    term_weights: Tensor
    usual: Tensor
    category_weights: Tensor
    bias: Tensor

    def __init__(self, vocabulary: Vocabulary, outputs: int) -> None:
        super().__init__()
        self.words = len(vocabulary)
        self._table = torch.from_numpy(category_table(vocabulary))
        self.register_buffer("rarity", torch.zeros(self.words + PAIR_BUCKETS))
        self.register_buffer("term_weights", torch.zeros(self.words + PAIR_BUCKETS, outputs))
        self.register_buffer("usual", torch.zeros(len(CATEGORIES)))
        self.register_buffer("category_weights", torch.zeros(len(CATEGORIES), outputs))
        self.register_buffer("bias", torch.zeros(outputs))

    def category_counts(self, batch: TokenBatch) -> np.ndarray:
        """How many words of each category each sentence has."""
        ids, firsts = torch.from_numpy(batch.ids), torch.from_numpy(batch.first_tokens)
        return functional.embedding_bag(ids, self._table, firsts, mode="sum").numpy()

    def forward(self, batch: TokenBatch) -> DiscreteScores:
        terms = Terms(batch, self.words)
        rarity = self.rarity.numpy()[terms.term]
        pushes = self.term_weights.numpy().take(terms.term, 0) * rarity[:, None]
        parts = [rarity**2, *pushes.T]
        alone, owner = terms.in_one_sentence, batch.review_of_sentence
        whole = np.stack([np.bincount(terms.review, p, len(batch)) for p in parts], 1)
        own = np.stack([np.bincount(terms.sentence, p * alone, len(owner)) for p in parts], 1)
        counts = self.category_counts(batch)
        all_counts = np.add.reduceat(counts, batch.first_sentences)
        rates = excess(all_counts, batch.sizes, self.usual.numpy())
        rest = excess(
            all_counts[owner] - counts, batch.sizes[owner] - batch.lengths, self.usual.numpy()
        )
        norms = np.sqrt(whole[:, :1] + NORM_SMOOTHING)
        return DiscreteScores(
            self._logits(whole, rates),
            self._logits(whole[owner] - own, rest),
            terms,
            pushes / norms[terms.review],
            rates,
        )

    def _logits(self, sums: np.ndarray, rates: np.ndarray) -> np.ndarray:
        by_terms = sums[:, 1:] / np.sqrt(sums[:, :1] + NORM_SMOOTHING)
        return by_terms + rates @ self.category_weights.numpy() + self.bias.numpy()
