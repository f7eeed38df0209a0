"""A model on disk: a folder with `config.json` and `weights.safetensors`."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load, save
from torch import Tensor

from reviewcore.shipped import FORMAT_VERSION, checked_model


class Stored(NamedTuple):
    config: dict[str, Any]
    tensors: dict[str, Tensor]
    digest: str

    def part(self, name: str) -> dict[str, Tensor]:
        prefix = f"{name}."
        return {k.removeprefix(prefix): v for k, v in self.tensors.items() if k.startswith(prefix)}


def _compact(tensor: Tensor) -> Tensor:
    """Large tables of weights are kept in half precision, which halves the download."""
    large = tensor.is_floating_point() and tensor.numel() > 100_000
    return (tensor.half() if large else tensor).detach().cpu().contiguous()


def write_model(folder: Path, config: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> None:
    weights = save({name: _compact(value) for name, value in tensors.items()})
    header = {"format": FORMAT_VERSION, "weights_sha256": hashlib.sha256(weights).hexdigest()}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "weights.safetensors").write_bytes(weights)
    (folder / "config.json").write_text(json.dumps(header | dict(config)), encoding="utf-8")


@contextmanager
def read_model(folder: Path) -> Iterator[Stored]:
    """The folder's contents. Whatever fails while they are put to use is reported as damage."""
    with checked_model(folder) as (config, weights, digest):
        tensors = {
            name: value.float() if value.dtype == torch.half else value
            for name, value in load(weights).items()
        }
        yield Stored(config, tensors, digest)
