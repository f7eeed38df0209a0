"""Models adapted to a workspace's decisions, which are kept inside that workspace."""

from __future__ import annotations

import datetime
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reviewcore.review import InputError
from reviewcore.training.evaluation.comparison import MAX_LABELS
from reviewcore.workspace import Collection, Workspace

if TYPE_CHECKING:
    from reviewcore.training.adapting import Report

HOW_TO_LABEL = "A review becomes a label when it is removed as fake or kept as genuine."
_FOLDER, _NAME = "models", "adapted-%Y%m%d-%H%M%S-%f"


def adapted_models(workspace: Workspace) -> list[Path]:
    """Oldest first."""
    return sorted((workspace.folder / _FOLDER).glob("adapted-*-*-*"))


def describe_model(folder: Path | None) -> str:
    if folder is None:
        return "the shipped model"
    try:
        made = datetime.datetime.strptime(folder.name, _NAME).replace(tzinfo=datetime.UTC)
    except ValueError:
        return f"the model in {folder}"
    return f"the model adapted on {made.day} {made:%b %Y at %H:%M:%S} UTC"


def learn_from_decisions(
    workspace: Workspace, collection: Collection | None, report: Report
) -> tuple[Path, dict[str, Any]]:
    """The new model's folder and metrics. None takes every collection. Nothing is switched.

    Past the limit on labels, it takes the audit sample and the latest decisions.
    """
    decided = workspace.labels(collection)
    if not decided:
        raise InputError(f"There are no labels to learn from yet. {HOW_TO_LABEL}")

    from reviewcore.training.adapting import Labelled, adapt

    if len(decided) > MAX_LABELS:
        decided = sorted(decided, key=lambda own: (own.in_audit, own.entry))[-MAX_LABELS:]
    earlier = adapted_models(workspace)
    output = workspace.folder / _FOLDER / datetime.datetime.now(datetime.UTC).strftime(_NAME)
    metrics = adapt(
        (Labelled(own.review, own.in_audit) for own in decided),
        output,
        models=workspace.model_folder(),
        policy=workspace.policy(),
        report=report,
    )
    for unused in set(earlier) - set(workspace.model_history()):
        shutil.rmtree(unused, ignore_errors=True)
    return output, metrics
