"""The integrated detector: the network's and the discrete layer's logits, joined and calibrated."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from reviewcore.deception.adaptation import Correction
from reviewcore.deception.discrete import DiscreteLayer, DiscreteScores
from reviewcore.deception.network import DeceptionNetwork, pooled, pooled_without
from reviewcore.deception.survey import ErrorRates
from reviewcore.encoding.model import Encoder
from reviewcore.encoding.weights import read_model, write_model
from reviewcore.review import Policy
from reviewcore.text.batch import TokenBatch

#: The detector's outputs: a hired or inside writer, then machines. These get an output for each
#: style, since what marks one (GPT-2 repeats itself) can be the opposite of what marks another.
KINDS = ("hired", "completion", "plain assistant", "conversational assistant")
HIRED, MACHINES = 0, slice(1, None)
OUTPUTS = len(KINDS)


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

    def machine_evidence(self, by_kind: np.ndarray) -> np.ndarray:
        machines = np.logaddexp.reduce(self.weighted(by_kind)[:, MACHINES], axis=1)
        return machines - np.log(sum(self.shares[MACHINES]))


class Detection(NamedTuple):
    #: For each review.
    evidence: np.ndarray
    by_kind: np.ndarray
    neural: np.ndarray
    discrete: DiscreteScores
    #: For each sentence: its attention, and the log-odds that its review would lose without it.
    attention: np.ndarray
    effect: np.ndarray
    #: For each review, the evidence that its wording earned from a team's own labels.
    learnt: np.ndarray


class Detector(nn.Module):
    def __init__(self, encoder: Encoder, size: int) -> None:
        super().__init__()
        self.size = size
        self.words = encoder.sentences.words.detach()
        self.network = DeceptionNetwork(self.words.shape[1], encoder.sentences.size, size, OUTPUTS)
        self.discrete = DiscreteLayer(encoder.vocabulary, OUTPUTS)
        self.calibration = Calibration(*([value] * OUTPUTS for value in (1, 1, 0, 1 / OUTPUTS)))
        self.policy = Policy(0.5, 0.5)
        self.error_rates = ErrorRates(0, [0, 0, 0], [1, 1, 1])
        #: The subjects of the training reviews, and the least familiarity that counts as known.
        self.subjects = torch.zeros(1, encoder.meaning.projection.out_features)
        self.familiar_from = 0.0
        self.correction: Correction | None = None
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
        learnt = np.zeros_like(evidence)
        if self.correction:
            slopes = self.correction.rescaling.slopes(evidence)[:, None]
            evidence, learnt, without, pushes = self.correction.apply(
                evidence, without, discrete.terms, thoughts.numpy(force=True)
            )
            # Reasons are read off these, so they must add up as the corrected evidence does.
            kept = slopes[discrete.terms.review] * discrete.term_pushes
            discrete = discrete._replace(
                term_pushes=kept + pushes[:, None] / np.maximum(calibration.discrete, 0.1),
                excess=slopes * discrete.excess,
            )
        # Without its only sentence, a review is no evidence either way.
        without[batch.counts[batch.review_of_sentence] == 1] = 0
        effect = evidence[batch.review_of_sentence] - without
        shares = attention.numpy(force=True)
        return Detection(evidence, by_kind, neural, discrete, shares, effect, learnt)

    def save(self, folder: Path) -> None:
        config = {
            "size": self.size,
            "calibration": self.calibration._asdict(),
            "thresholds": [self.policy.flag_at, self.policy.unsure_at],
            "error_rates": self.error_rates._asdict(),
            "familiar_from": self.familiar_from,
        }
        write_model(folder, config, self.state_dict() | {"subjects": self.subjects})

    @classmethod
    def load(cls, folder: Path, encoder: Encoder) -> "Detector":
        with read_model(folder) as stored:
            detector = cls(encoder, stored.config["size"])
            detector.network.load_state_dict(stored.part("network"))
            detector.discrete.set(**stored.part("discrete"))
            detector.calibration = Calibration(**stored.config["calibration"])
            detector.policy = Policy(*stored.config["thresholds"])
            detector.error_rates = ErrorRates(**stored.config["error_rates"])
            detector.subjects = stored.tensors["subjects"]
            detector.familiar_from = stored.config["familiar_from"]
            detector.digest = stored.digest
            return detector.eval()
