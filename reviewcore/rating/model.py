"""The shipped rating model: what the text alone says about stars and aspects."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from reviewcore.encoding.weights import read_model, write_model
from reviewcore.rating.estimates import best_guess
from reviewcore.rating.head import LEVELS, RatingHead
from reviewcore.rating.presets import KNOWN_ASPECTS, PRESETS
from reviewcore.rating.prior import Kind, Prior
from reviewcore.text.batch import TokenBatch
from reviewcore.text.vocabulary import Vocabulary

# The columns of an opinion: the mean and deviation of the stars, each preset's probability,
# each known aspect's estimate, whether it is mentioned, and the head's hidden layer.
MEAN, DEVIATION = 0, 1
PRESET_ODDS = slice(2, 2 + len(PRESETS))
ESTIMATES = slice(PRESET_ODDS.stop, PRESET_ODDS.stop + len(KNOWN_ASPECTS))
MENTIONS = slice(ESTIMATES.stop, ESTIMATES.stop + len(KNOWN_ASPECTS))
STATE = slice(MENTIONS.stop, None)


class RatingModel(nn.Module):
    def __init__(
        self, vocabulary: Vocabulary, sentence_size: int, size: int, taught: Sequence[str]
    ) -> None:
        super().__init__()
        self.sizes = [sentence_size, size]
        self.opinion_size = STATE.start + size
        #: The aspects that the head estimates. The rest are read from the sentences about them.
        self.taught = list(taught)
        self.head = RatingHead(vocabulary, sentence_size, size)
        self.priors: dict[Kind, Prior] = {}
        self.digest = ""
        self._cues = vocabulary.membership(words for _, words in KNOWN_ASPECTS.values())

    def read(self, batch: TokenBatch, sentences: Tensor) -> tuple[np.ndarray, np.ndarray]:
        """Each review's stars and its opinion."""
        output = self.head(batch, sentences)
        levels, aspects, presets, state, sentence_stars = (
            part.numpy(force=True)
            for part in output._replace(
                levels=torch.softmax(output.levels, 1), presets=torch.softmax(output.presets, 1)
            )
        )
        mean = (levels @ LEVELS)[:, None]
        deviation = np.sqrt((levels * (LEVELS - mean) ** 2).sum(1, keepdims=True))

        about = batch.sentences_with(self._cues).astype(np.float32)
        mentions = np.add.reduceat(about, batch.first_sentences)
        said = np.add.reduceat(about * sentence_stars[:, None], batch.first_sentences)
        by_mention = np.where(mentions > 0, said / np.maximum(mentions, 1), mean)
        estimates = np.where([name in self.taught for name in KNOWN_ASPECTS], aspects, by_mention)
        opinion = np.hstack([mean, deviation, presets, estimates, mentions > 0, state])
        return best_guess(levels, LEVELS, weight=2), opinion.astype(np.float16)

    def save(self, folder: Path) -> None:
        config = {"sizes": self.sizes, "aspects": list(KNOWN_ASPECTS), "taught": self.taught}
        write_model(folder, config | {"priors": self.priors}, self.state_dict())

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary) -> "RatingModel":
        with read_model(folder) as stored:
            sentence_size, size = stored.config["sizes"]
            model = cls(vocabulary, sentence_size, size, stored.config["taught"])
            model.load_state_dict(stored.tensors)
            model.priors = {kind: Prior(*parts) for kind, parts in stored.config["priors"].items()}
            model.digest = stored.digest
            return model.eval()
