"""The small network that weighs a review's circumstances, run in NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load

from reviewcore.shipped import checked_model, shipped_models

_CHUNK = 50_000


@dataclass(frozen=True)
class BehaviourModel:
    features: list[str]
    #: `centre` and `spread` of the features, then `weight.N` and `bias.N` for each layer.
    tensors: Mapping[str, np.ndarray]

    @classmethod
    def load(cls, models: str | Path | None = None) -> "BehaviourModel":
        """From a folder of models. One that has no behaviour model borrows the shipped one."""
        folder = Path(models or shipped_models()) / "behaviour"
        with checked_model(folder if folder.is_dir() else shipped_models() / "behaviour") as stored:
            config, weights, _ = stored
            return cls(config["features"], load(weights))

    def inputs(self, features: Mapping[str, np.ndarray], rows: np.ndarray | slice) -> np.ndarray:
        """Standardised features with 0 for the unknown ones, then which ones those are."""
        table = np.column_stack([features[name][rows] for name in self.features])
        scaled = ((table - self.tensors["centre"]) / self.tensors["spread"]).clip(-4, 4)
        return np.hstack([np.nan_to_num(scaled), np.isnan(table)], dtype=np.float32)

    def log_odds(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        layers = sum(name.startswith("weight") for name in self.tensors)
        odds = np.zeros(len(features[self.features[0]]), np.float32)
        for start in range(0, len(odds), _CHUNK):
            state = self.inputs(features, slice(start, start + _CHUNK))
            for layer in range(layers):
                state = state.clip(0) if layer else state
                state = state @ self.tensors[f"weight.{layer}"].T + self.tensors[f"bias.{layer}"]
            odds[start : start + _CHUNK] = state[:, 0]
        return odds
