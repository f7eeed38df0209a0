"""A small network, fitted on the spot, that gives each step of a scale its probability."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_MAX_LEVELS = 21
_HIDDEN = 48
_BATCH = 256
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 10, 30, 600
_RATE = 0.01


class OrdinalNetwork:
    """The first input is an estimate of the score. The network starts as a bell curve around it.

    It then learns what a linear model cannot: that people give whole stars, often repeat their
    overall rating, and let their worst aspect weigh most.
    """

    def __init__(self, inputs: np.ndarray, scores: np.ndarray) -> None:
        if len(np.unique(scores)) > _MAX_LEVELS:
            scores = np.round(scores * 5) / 5
        self.levels, classes = np.unique(scores, return_inverse=True)
        self._centre, self._scale = inputs.mean(0), inputs.std(0) + 0.2
        self._variance = float(np.mean((inputs[:, 0] - scores) ** 2)) + 0.02
        # Its own generator, so that results do not depend on what else the process has done.
        random = np.random.default_rng(0)
        width = inputs.shape[1]
        first = random.normal(0, width**-0.5, (_HIDDEN, width))
        outputs = len(self.levels) + 2
        self._weights = [
            torch.tensor(values, dtype=torch.float32, requires_grad=True)
            for values in (
                first,
                np.zeros(_HIDDEN),
                np.zeros((outputs, _HIDDEN)),
                np.zeros(outputs),
            )
        ]
        steps = int(np.clip(_EPOCHS * len(scores) // _BATCH, _MIN_STEPS, _MAX_STEPS))
        squares = [torch.zeros_like(weight) for weight in self._weights]
        for step in range(steps):
            rows = random.integers(len(scores), size=_BATCH)
            with torch.enable_grad():
                loss = functional.cross_entropy(
                    self._logits(inputs[rows]), torch.tensor(classes[rows])
                )
                gradients = torch.autograd.grad(loss, self._weights)
            # RMSprop, written out: making a torch optimiser imports its compiler, at a cost of
            # seconds and hundreds of megabytes.
            for weight, gradient, square in zip(self._weights, gradients, squares, strict=True):
                square.lerp_(gradient**2, 1 / min(step + 1, 50))
                weight.data.addcdiv_(
                    gradient, square.sqrt() + 1e-5, value=-_RATE * (1 - step / steps)
                )

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self._logits(inputs).softmax(1).numpy()

    def _logits(self, inputs: np.ndarray) -> Tensor:
        standard = torch.from_numpy((inputs - self._centre) / self._scale)
        hidden = functional.relu(functional.linear(standard, *self._weights[:2]))
        free, shift, sharpness = functional.linear(hidden, *self._weights[2:]).split(
            [len(self.levels), 1, 1], 1
        )
        distance = torch.from_numpy(self.levels - inputs[:, :1]) - 0.2 * shift
        # Heavier tails than a Gaussian's, since some reviewers' stars contradict their words.
        return free - 4 * torch.log1p(distance**2 * sharpness.exp() / (6 * self._variance))
