"""The integrated detector: the network's and the discrete layer's logits, joined and calibrated."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from reviewcore.deception.discrete import DiscreteLayer, DiscreteScores
from reviewcore.deception.network import DeceptionNetwork, pooled, pooled_without
from reviewcore.encoding.model import Encoder
from reviewcore.encoding.weights import read_model, write_model
from reviewcore.review import Policy
from reviewcore.text.batch import TokenBatch

#: The detector's outputs: a hired or inside writer, and a machine.
HIRED, MACHINE = 0, 1
OUTPUTS = 2


class Calibration(NamedTuple):
    """For each output, the weights of its neural and discrete logits, and an offset."""

    neural: list[float]
    discrete: list[float]
    offset: list[float]
    #: The share of fakes that is assumed to be of each kind.
    shares: list[float]

    def by_kind(self, neural: np.ndarray, discrete: np.ndarray) -> np.ndarray:
        """The log-likelihood ratio of each kind of fake to a customer's review."""
        return neural * self.neural + discrete * self.discrete + self.offset

    def weighted(self, by_kind: np.ndarray) -> np.ndarray:
        return by_kind + np.log(self.shares)

    def evidence(self, by_kind: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(self.weighted(by_kind), axis=1)


class Detection(NamedTuple):
    #: For each review.
    evidence: np.ndarray
    by_kind: np.ndarray
    neural: np.ndarray
    discrete: DiscreteScores
    #: For each sentence: its attention, and the log-odds that its review would lose without it.
    attention: np.ndarray
    effect: np.ndarray


class Detector(nn.Module):
    def __init__(self, encoder: Encoder, size: int) -> None:
        super().__init__()
        self.size = size
        self.words = encoder.sentences.words.detach()
        self.network = DeceptionNetwork(self.words.shape[1], encoder.sentences.size, size, OUTPUTS)
        self.discrete = DiscreteLayer(encoder.vocabulary, OUTPUTS)
        self.calibration = Calibration([1, 1], [1, 1], [0, 0], [0.5, 0.5])
        self.policy = Policy(0.5, 0.5)
        self.digest = ""

    def forward(self, batch: TokenBatch, thoughts: Tensor) -> Detection:
        """`batch` is masked, and `thoughts` are its sentences' skip-thought vectors."""
        attention, logits = self.network(self.words, batch, thoughts)
        neural = pooled(attention, logits, batch.counts).numpy(force=True)
        neural_without = pooled_without(attention, logits, batch.counts).numpy(force=True)
        discrete = self.discrete(batch)
        calibration = self.calibration
        by_kind = calibration.by_kind(neural, discrete.logits)
        evidence = calibration.evidence(by_kind)
        without = calibration.evidence(calibration.by_kind(neural_without, discrete.without))
        # Without its only sentence, a review is no evidence either way.
        without[batch.counts[batch.review_of_sentence] == 1] = 0
        effect = evidence[batch.review_of_sentence] - without
        return Detection(evidence, by_kind, neural, discrete, attention.numpy(force=True), effect)

    def save(self, folder: Path) -> None:
        config = {
            "size": self.size,
            "calibration": self.calibration._asdict(),
            "thresholds": [self.policy.flag_at, self.policy.unsure_at],
        }
        write_model(folder, config, self.state_dict())

    @classmethod
    def load(cls, folder: Path, encoder: Encoder) -> "Detector":
        with read_model(folder) as stored:
            detector = cls(encoder, stored.config["size"])
            detector.load_state_dict(stored.tensors, assign=True)
            detector.calibration = Calibration(**stored.config["calibration"])
            detector.policy = Policy(*stored.config["thresholds"])
            detector.digest = stored.digest
            return detector.eval()
