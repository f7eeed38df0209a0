"""A small network, fitted on the spot, that gives each step of a scale its probability."""

import numpy as np

_MAX_LEVELS = 21
_HIDDEN = 48
_BATCH = 256
_EPOCHS, _MIN_STEPS, _MAX_STEPS = 10, 30, 600
_RATE = 0.01
_SHIFT, _TAIL = 0.2, 4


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
        rest = np.zeros(_HIDDEN), np.zeros((outputs, _HIDDEN)), np.zeros(outputs)
        self._weights = [values.astype(np.float32) for values in (first, *rest)]
        steps = int(np.clip(_EPOCHS * len(scores) // _BATCH, _MIN_STEPS, _MAX_STEPS))
        squares = [np.zeros_like(weight) for weight in self._weights]
        for step in range(steps):
            rows = random.integers(len(scores), size=_BATCH)
            gradients = self.gradients(inputs[rows], classes[rows])
            # RMSprop.
            for weight, gradient, square in zip(self._weights, gradients, squares, strict=True):
                square += (gradient**2 - square) / min(step + 1, 50)
                weight -= _RATE * (1 - step / steps) * gradient / (np.sqrt(square) + 1e-5)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self._forward(inputs)[0]

    def _forward(self, inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        """The probabilities, then what their gradients need."""
        first, first_bias, second, second_bias = self._weights
        standard = (inputs - self._centre) / self._scale
        hidden = np.maximum(standard @ first.T + first_bias, 0)
        outputs = hidden @ second.T + second_bias
        free, shift, sharpness = outputs[:, :-2], outputs[:, -2:-1], outputs[:, -1:]
        distance = self.levels - inputs[:, :1] - _SHIFT * shift
        precision = np.exp(sharpness) / (6 * self._variance)
        # Heavier tails than a Gaussian's, since some reviewers' stars contradict their words.
        logits = free - _TAIL * np.log1p(distance**2 * precision)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True), standard, hidden, distance, precision

    def gradients(self, inputs: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
        """Of the mean cross-entropy. At this size, torch's autograd takes three times as long."""
        errors, standard, hidden, distance, precision = self._forward(inputs)
        errors[np.arange(len(classes)), classes] -= 1
        errors /= len(classes)
        pull = _TAIL * errors * distance * precision / (1 + distance**2 * precision)
        at_outputs = np.column_stack([errors, 2 * _SHIFT * pull.sum(1), -(pull * distance).sum(1)])
        at_hidden = at_outputs @ self._weights[2] * (hidden > 0)
        return [at_hidden.T @ standard, at_hidden.sum(0), at_outputs.T @ hidden, at_outputs.sum(0)]
