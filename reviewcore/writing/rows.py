"""Reviews and analyses as the rows of an export."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from reviewcore.reading.exported import (
    ASPECT_COLUMN,
    CONTINUED,
    OPTIONAL_COLUMNS,
    REVIEW_COLUMNS,
    SCORE_COLUMNS,
)
from reviewcore.review import Analysis, Complaint, Review, Scale, aspect_key

_RESERVED = frozenset(REVIEW_COLUMNS + OPTIONAL_COLUMNS + SCORE_COLUMNS)


def review_fields(review: Review) -> dict[str, Any]:
    """The line that `reviewcore read` prints."""
    optional = {
        "aspect_scales": {name: list(s) for name, s in review.aspect_scales.items()} or None,
        "brand": review.brand,
        "verified": review.verified,
        "label": review.label,
    }
    return {
        "id": review.id,
        "text": review.text,
        "title": review.title,
        "rating": review.rating,
        "rating_scale": list(review.rating_scale),
        "reviewer": review.reviewer,
        "product": review.product,
        "date": review.date and review.date.isoformat(),
        "aspects": dict(review.aspects),
        **{name: value for name, value in optional.items() if value is not None},
    }


def analysis_row(analysis: Analysis, flat: bool = False) -> dict[str, Any]:
    """The review's fields, its scores, then its file's other columns.

    A flat row has only plain cells, for spreadsheets: columns for each aspect, and the sentence
    that pushes hardest towards fake in place of every sentence's offsets.
    """
    review = analysis.review
    row = review_fields(review)
    row |= analysis.to_dict()
    scales = {name: aspect.scale for name, aspect in analysis.aspects.items()}
    # Under the collection's spelling, so that an aspect has one set of columns.
    spelt = {aspect_key(name): name for name in analysis.aspects}
    for own, score in review.aspects.items():
        name = spelt.get(aspect_key(own), own)
        row["aspects"][name] = {"score": score, "source": "given"}
        scales[name] = review.aspect_scales.get(own, review.rating_scale)
    if other := {name: list(s) for name, s in scales.items() if s != review.rating_scale}:
        row["aspect_scales"] = other
    if flat:
        del row["sentences"]
        row.pop("aspect_scales", None)
        row["rating_scale"] = _in_words(review.rating_scale)
        row["reasons"] = "\n".join(analysis.reasons)
        row["strongest_sentence"] = _strongest_sentence(analysis)
        row["complaints"] = _quoted(analysis.complaints, review)
        row["mentions"] = _quoted(analysis.mentions, review)
        for name, parts in row.pop("aspects").items():
            for part in ("score", "source", "low", "high"):
                row[f"{name}: {part}"] = parts.get(part)
            if "mentioned" in parts:
                row[f"{name}: mentioned"] = parts["mentioned"]
            if scales[name] != review.rating_scale:
                row[f"{name}: scale"] = _in_words(scales[name])
    for name, value in review.extra.items():
        row[_free_name(name, row)] = value
    return row


def _in_words(scale: Scale) -> str:
    # A spreadsheet would take "1-5" for a date.
    return f"{scale[0]:g} to {scale[1]:g}"


def _strongest_sentence(analysis: Analysis) -> str | None:
    best = max(analysis.sentences, key=lambda sentence: sentence.effect or 0, default=None)
    if best is None or (best.effect or 0) <= 0:
        return None
    return analysis.review.text[best.start : best.end]


def _quoted(complaints: tuple[Complaint, ...] | None, review: Review) -> str:
    """A line for each. An empty cell must not stand both for none and for not assessed."""
    if complaints is None:
        return "not assessed"
    return "\n".join(
        f"{c.category}{' (serious)' * c.serious}: {c.quote(review)}" for c in complaints
    )


def _free_name(name: str, row: Mapping[str, Any]) -> str:
    """Names that this row happens to lack are avoided too, since another row may have them."""
    while (
        name in row
        or name in _RESERVED
        or ASPECT_COLUMN.fullmatch(name)
        or CONTINUED.fullmatch(name)
    ):
        name += " (file)"
    return name
