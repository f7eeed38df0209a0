"""Stars and aspect scores from a review's sentence vectors."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from reviewcore.encoding.document import Attention, GatedRecurrence, total
from reviewcore.encoding.recurrence import like
from reviewcore.rating.presets import KNOWN_ASPECTS, PRESETS
from reviewcore.text.batch import TokenBatch
from reviewcore.text.vocabulary import Vocabulary

#: The ratings over which the head spreads its probability. Quarters suit scales out of 10 or 20.
LEVELS = np.linspace(1, 5, 17, dtype=np.float32)
# The encoder does not see these, but they do tell four stars from five.
_MARKS = ("! !!", "!!", "? ?? ?! !?", "..")


class Opinion(NamedTuple):
    #: For each review: logits over LEVELS, the trained aspects' scores, logits over the
    #: presets, and the hidden layer that all three are read from.
    levels: Tensor
    aspects: Tensor
    presets: Tensor
    state: Tensor
    #: The stars that each sentence suggests by itself.
    sentence_stars: Tensor


class RatingHead(nn.Module):
    def __init__(self, vocabulary: Vocabulary, sentence_size: int, size: int) -> None:
        super().__init__()
        self._marks = vocabulary.membership(_MARKS)
        self.dropout = nn.Dropout(0.2)
        self.recurrence = GatedRecurrence(sentence_size + len(_MARKS), 2 * size)
        self.attention = Attention(self.recurrence.size)
        self.hidden = nn.Sequential(nn.Linear(2 * self.recurrence.size + 1, size), nn.GELU())
        self.outputs = [len(LEVELS), len(KNOWN_ASPECTS), len(PRESETS)]
        self.output = nn.Linear(size, sum(self.outputs))
        self.sentence = nn.Linear(sentence_size, 1)

    def forward(self, batch: TokenBatch, sentences: Tensor) -> Opinion:
        counts = batch.counts
        sentences = self.dropout(sentences)
        marked = like(batch.sentences_with(self._marks), sentences)
        states = self.recurrence(torch.cat([sentences, 3.0 * marked], 1), counts)
        attended = total(self.attention(states, counts)[:, None] * states, counts)
        # Ten complaints are worse than one, which a weighted mean cannot tell. The cap keeps
        # reviews longer than any in training within what the head has seen.
        sizes = like(counts, states)[:, None]
        capped = sizes.clamp(max=60)
        summed = total(states, counts) / sizes * capped.sqrt() / 3
        state = self.hidden(torch.cat([attended, summed, capped.log() / 3], 1)).float()
        levels, aspects, presets = self.output(state).float().split(self.outputs, 1)
        sentence_stars = 1 + 4 * self.sentence(sentences).float()[:, 0].sigmoid()
        return Opinion(levels, aspects + 4, presets, state, sentence_stars)
