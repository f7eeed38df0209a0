"""Where the models are, and what was measured of them. Reading this needs no torch."""

import json
from pathlib import Path
from typing import Any

from reviewcore.review import InputError, Policy

#: The part of a model folder that holds what was learnt from a team's own labels, if anything.
ADAPTATION = "adaptation"
METRICS = "metrics.json"


def shipped_models() -> Path:
    """A wheel carries the models inside the package; a checkout has them beside it."""
    package = Path(__file__).parent
    return package / "models" if (package / "models").is_dir() else package.parent / "models"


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
