"""Measured figures on a page: a model's tables, and what a short text can show."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import streamlit as st
from markupsafe import Markup

from reviewcore.shipped import read_metrics, shipped_models
from reviewcore.training.evaluation.labelled import BY_LENGTH, LENGTHS, NOTHING
from reviewcore.training.evaluation.tables import targets
from reviewcore.ui.escaping import as_markdown, fill, join, show

Metrics = Mapping[str, Any]

TARGETS = targets([])["title"]
_MARKS = {"met": ("genuine", "✓"), "missed": ("fake", "✗")}


def _cell(text: str) -> Markup:
    figure, bracket, interval = text.partition(" (")
    if bracket and figure[-1:] in "%0123456789" and interval.endswith(")"):
        return fill(
            '<td>{figure} <span class="rc-quiet">({interval}</span></td>',
            figure=figure,
            interval=interval,
        )
    if (result := text.rpartition(", ")[2]) in _MARKS:
        tone, mark = _MARKS[result]
        template = '<td class="rc-result-{tone}"><span class="rc-symbol">{mark}</span> {text}</td>'
        return fill(template, tone=tone, mark=mark, text=text)
    return fill("<td>{text}</td>", text=text)


def figures_table(title: str, lines: Sequence[Sequence[str]], notes: Iterable[str] = ()) -> None:
    """The first of the `lines` holds the headings."""
    headings = [fill('<th scope="col">{name}</th>', name=name) for name in lines[0]]
    rows = [fill("<tr>{cells}</tr>", cells=join([*map(_cell, line)])) for line in lines[1:]]
    show(
        '<div class="rc-figures"><table><caption>{title}</caption><thead><tr>{headings}</tr>'
        "</thead><tbody>{rows}</tbody></table>{notes}</div>",
        title=title,
        headings=join(headings),
        rows=join(rows),
        notes=join([fill('<p class="rc-quiet">{note}</p>', note=note) for note in notes if note]),
    )


def metrics_tables(tables: Iterable[Metrics]) -> None:
    for table in tables:
        figures_table(table["title"], [table["columns"], *table["rows"]], [table["note"]])


def target_rows(metrics: Metrics | None) -> list[list[str]]:
    tables = metrics["tables"] if metrics else []
    return [row for table in tables if table["title"] == TARGETS for row in table["rows"]]


def strengths_and_limits(metrics: Metrics) -> None:
    for column, (heading, key) in zip(
        st.columns(2, border=True),
        (("What it does", "about"), ("Where it fails", "limits")),
        strict=True,
    ):
        column.markdown(
            f"**{heading}**\n\n{as_markdown(metrics.get(key, 'Its card does not say.'))}"
        )


def recall_at_length(words: int) -> str:
    """How many fakes of about this length were caught in testing. Empty if it was not measured."""
    metrics = read_metrics(shipped_models() / "deception") or {"tables": []}
    bands = [f"{low} to {high - 1} words" for low, high in pairwise(LENGTHS) if low <= words < high]
    for table in (table for table in metrics["tables"] if table["title"] == BY_LENGTH):
        for band, _, hired, machines in (row for row in table["rows"] if row[0] in bands):
            caught = [
                f"{share.replace(' (', ' (likely ').replace(')', '%)')} of {whose}"
                for share, whose in ((hired, "hired fakes"), (machines, "machine fakes"))
                if share != NOTHING
            ]
            if caught:
                listed = " and ".join(caught)
                return f"Tested at {band}, on kinds it knows, the detector caught {listed}."
    return ""
