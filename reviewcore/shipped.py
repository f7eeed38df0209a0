"""Where the models are, whether they are whole, and what was measured of them. Needs no torch."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from reviewcore.review import InputError, Policy

#: The part of a model folder that holds what was learnt from a team's own labels, if anything.
ADAPTATION = "adaptation"
METRICS = "metrics.json"
FORMAT_VERSION = 1
_REMEDY = "Reinstall reviewcore, or rebuild the models with `reviewcore train`."


def shipped_models() -> Path:
    """A wheel carries the models inside the package; a checkout has them beside it."""
    package = Path(__file__).parent
    return package / "models" if (package / "models").is_dir() else package.parent / "models"


@contextmanager
def checked_model(folder: Path) -> Iterator[tuple[dict[str, Any], bytes, str]]:
    """A model's config, weights and digest. Whatever fails in using them is reported as damage."""
    try:
        text = (folder / "config.json").read_bytes()
        config = json.loads(text)
        if config["format"] > FORMAT_VERSION:
            raise InputError(
                f"The model in {folder} is from a newer reviewcore. Upgrade to use it."
            )
        weights = (folder / "weights.safetensors").read_bytes()
        if hashlib.sha256(weights).hexdigest() != config["weights_sha256"]:
            raise ValueError("checksum")
        yield config, weights, hashlib.sha256(text).hexdigest()[:12]
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"There is no readable model in {folder}. {_REMEDY}") from error
    except (ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise InputError(f"The model in {folder} is damaged. {_REMEDY}") from error


def read_metrics(model: Path) -> dict[str, Any] | None:
    """What the run that made one model measured of it. None if it measured nothing."""
    path = model / METRICS
    try:
        metrics = json.loads(path.read_bytes())
        return metrics | {"tables": [table for table in metrics["tables"] if table["rows"]]}
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged. Reinstall reviewcore, or train again.") from error


def measured_models(folder: Path | None = None) -> dict[str, dict[str, Any] | None]:
    """Each model in a folder, the detector first, with its metrics."""
    folder = folder or shipped_models()
    names = [config.parent.name for config in folder.glob("*/config.json")]
    if not names:
        raise InputError(f"There are no models in {folder}. Name a folder of models.")
    names.sort(key=lambda name: (name != ADAPTATION, name != "deception", name != "rating", name))
    return {name: read_metrics(folder / name) for name in names}


def detector_settings() -> tuple[Policy, float]:
    """The shipped detector's policy, and the share of fakes that it assumes to be hired."""
    config = json.loads((shipped_models() / "deception" / "config.json").read_bytes())
    return Policy(*config["thresholds"]), config["calibration"]["shares"][0]
