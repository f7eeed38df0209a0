"""What a review is about, as one vector."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from reviewcore.encoding.document import average
from reviewcore.encoding.recurrence import like
from reviewcore.text.batch import TokenBatch, starts

TONE_SIZE = 8
_TONE_WIDTH = 0.7
_TONE_SHARE = 0.2


class Meaning(nn.Module):
    """The mean skip-thought vector, projected, plus a bag of words that keeps the rare names."""

    def __init__(self, words: int, sentence_size: int, size: int) -> None:
        super().__init__()
        self.projection = nn.Linear(sentence_size, size)
        self.words = nn.Parameter(torch.zeros(words, size))

    def forward(self, batch: TokenBatch, sentences: Tensor) -> Tensor:
        bag = functional.embedding_bag(
            like(batch.ids, sentences), self.words, like(starts(batch.sizes), sentences), mode="sum"
        )
        bag = bag / like(batch.sizes, bag)[:, None].sqrt()
        return functional.normalize(self.projection(average(sentences, batch.counts)) + bag)


def with_tone(meaning: Tensor, stars: Tensor) -> Tensor:
    """A review's vector: cosine is high only where both the subject and the stars are alike."""
    centres = torch.linspace(1, 5, TONE_SIZE, device=stars.device)
    tone = functional.normalize(torch.exp(-(((stars[:, None] - centres) / _TONE_WIDTH) ** 2)))
    return torch.cat([meaning * (1 - _TONE_SHARE) ** 0.5, tone * _TONE_SHARE**0.5], 1)
