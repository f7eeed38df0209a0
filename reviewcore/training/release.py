"""`reviewcore train --corpora`: every shipped model, measured, with its card."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reviewcore.training import behaviour, cards, complaints
from reviewcore.training.corpora import by_corpus
from reviewcore.training.evaluation.trials import Trials
from reviewcore.training.hardware import CONSOLE
from reviewcore.training.recipe import Recipe
from reviewcore.training.stages import Settings, Stages

_TRAINING_ROWS = "Training rows only, less any that nearly copy a test row."


def train_models(
    corpora: Path, output: Path, work: Path, settings: Settings, left_out: bool
) -> None:
    """`left_out` also measures the detector without each source, which retrains it seven times."""
    recipe = Recipe(Stages(corpora, work, settings))
    recipe.build()
    CONSOLE.print("Measuring")
    write_cards(recipe, left_out)
    shutil.copytree(recipe.folder, output, dirs_exist_ok=True)


def write_cards(recipe: Recipe, left_out: bool) -> None:
    trials, folder = Trials(recipe), recipe.folder
    read = list(by_corpus(recipe.stages.encoder_rows))
    judged = list(by_corpus([row for row in recipe.stages.rows if row.author != "unknown"]))
    cards.write_card(folder / "encoder", cards.ENCODER, read, _TRAINING_ROWS, trials.encoder())
    cards.write_card(folder / "rating", cards.RATING, read, _TRAINING_ROWS, trials.rating())
    metrics = trials.deception(left_out)
    cards.write_card(folder / "deception", cards.DECEPTION, judged, _TRAINING_ROWS, metrics)
    write_own_card(folder / "complaints", complaints.CARD, *complaints.CARD["data"])
    write_own_card(folder / "behaviour", behaviour.CARD, [], behaviour.CARD["data"])


def write_own_card(
    folder: Path, card: Mapping[str, Any], corpora: Sequence[str], note: Any
) -> None:
    """For a model whose training has measured it already."""
    metrics = json.loads((folder / "metrics.json").read_bytes())
    cards.write_card(folder, card, corpora, note, metrics)
