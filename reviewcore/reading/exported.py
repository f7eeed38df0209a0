"""The conventions of this product's own exports, which writing follows and reading undoes."""

from __future__ import annotations

import re
from collections.abc import Collection

#: Every export has these columns.
REVIEW_COLUMNS = ("id", "text", "title", "rating", "rating_scale", "reviewer", "product", "date")
OPTIONAL_COLUMNS = ("aspects", "aspect_scales", "brand", "verified", "label")
SCORE_COLUMNS = (
    "deception",
    "machine_written",
    "verdict",
    "reasons",
    "sentences",
    "strongest_sentence",
    "text_rating",
    "predicted_rating",
    "complaints",
    "mentions",
)
#: In a flat export each aspect has columns such as "throat hit: score".
ASPECT_COLUMN = re.compile(r"(.+): (score|source|low|high|mentioned|scale)", re.DOTALL)
#: A cell or a sheet that is too large for Excel goes on in "text (continued 2)".
CONTINUED = re.compile(r"(.*) \(continued \d+\)", re.DOTALL)

# Apostrophes that were there already count too, so that the guard can be taken off exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def continued(name: str, part: int) -> str:
    return name if part == 1 else f"{name} (continued {part})"


def is_export(columns: Collection[str]) -> bool:
    return all(name in columns for name in REVIEW_COLUMNS) and any(
        name == "verdict" or name.partition(".")[0] == "aspects" for name in columns
    )


def guard_formula(cell: str) -> str:
    """The cell with a leading apostrophe where a spreadsheet would otherwise run it."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
