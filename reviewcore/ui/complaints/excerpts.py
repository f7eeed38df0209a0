"""A review's words with its complaints marked, and the labels that go with them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from markupsafe import Markup

from reviewcore.complaints.categories import CATEGORIES
from reviewcore.review import Complaint, Field, Review
from reviewcore.ui import formats
from reviewcore.ui.escaping import fill, join
from reviewcore.workspace.complaints.reports import Report

if TYPE_CHECKING:
    from reviewcore.workspace.complaints.overview import Quote

#: From a text and its reviewer to the spans to hide, each with a word for what it is.
Mask = Callable[[str, str | None], Iterable[tuple[int, int, str]]]

#: Characters of context on each side of a complaint.
SHORT, LONG = 130, 700


def label_of(category: str) -> str:
    return CATEGORIES[category].label if category in CATEGORIES else category


def badge(words: str, tone: str) -> Markup:
    return fill('<span class="rc-tag rc-tag-{tone}">{words}</span>', tone=tone, words=words)


def report_badge(report: Report) -> Markup:
    label = label_of(report.category)
    if not report.stands:
        return badge(f"{label}: dismissed", "dismissed")
    label += " ✓ confirmed" * (report.ruling == "confirmed")
    if report.serious:
        return badge(f"Serious · {label}", "serious")
    return badge(label, "plain" if report.complaints[0].kind == "mention" else "complaint")


def marked(
    review: Review, field: Field, complaints: Iterable[Complaint], reach: int, mask: Mask | None
) -> Markup:
    """The text within `reach` characters of a complaint, or else its beginning."""
    text = getattr(review, field) or ""
    spans = [(own.start, own.end) for own in complaints if own.field == field]
    # What becomes of each character: left out, shown, marked, or the name of what masks it.
    fates = ["out"] * len(text)

    def assign(start: int, end: int, fate: str) -> None:
        fates[start:end] = [fate] * len(fates[start:end])

    for start, end in spans or [(0, reach)]:
        first, last = max(start - reach, 0), end + reach
        first = max(text.find(" ", first, start) + 1, first) if first else 0
        last = max(text.rfind(" ", end, last), end) if last < len(text) else last
        assign(first, last, "shown")
    for start, end in spans:
        assign(start, end, "marked")
    for start, end, what in mask(text, review.reviewer) if mask else ():
        if set(fates[start:end]) != {"out"}:
            assign(start, end, what)
    parts, start = [], 0
    for fate, run in groupby(fates):
        end = start + len(list(run))
        template = {"out": " … ", "shown": "{words}", "marked": "<mark>{words}</mark>"}.get(
            fate, '<span class="rc-masked">[{fate}]</span>'
        )
        parts.append(fill(template, words=text[start:end], fate=fate))
        start = end
    return join(parts)


def _marks(quote: Quote) -> list[Markup]:
    marks = [report_badge(report) for report in quote.reports]
    if quote.item.status == "removed":
        marks.append(badge("Removed by a moderator", "doubt"))
    elif quote.doubted:
        marks.append(badge("Suspected fake", "doubt"))
    if quote.repeat:
        marks.append(badge("Same reviewer: counted once", "plain"))
    return marks


def _stars(quote: Quote) -> str | None:
    review, analysis = quote.item.review, quote.item.analysis
    if review.rating is None:
        return None
    given = f"★ {formats.rating(review.rating, review.rating_scale)}"
    if quote.harsher and analysis and analysis.text_rating is not None:
        return f"{given}, but reads like {analysis.text_rating:.1f}"
    return given


def quotation(
    quote: Quote, reach: int, facts: Sequence[str | None], mask: Mask | None = None
) -> Markup:
    """`facts` come before the review's stars and date."""
    review = quote.item.review
    complaints = [own for report in quote.reports for own in report.complaints]
    return fill(
        '<div class="rc-quote"><div class="rc-tags">{marks}</div>'
        '<div class="rc-words" dir="auto"><b>{title}</b> {text}</div>'
        '<div class="rc-quiet">{facts}</div></div>',
        marks=join(_marks(quote), " "),
        title=marked(review, "title", complaints, reach, mask),
        text=marked(review, "text", complaints, reach, mask),
        facts=join(
            [f for f in (*facts, _stars(quote), review.date and formats.day(review.date)) if f],
            " · ",
        ),
    )
