"""A stored review with all that a card shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reviewcore.review import Analysis, Review
from reviewcore.workspace import log
from reviewcore.workspace.complaints.reports import Report, as_ruled, load_reports
from reviewcore.workspace.contents import to_review
from reviewcore.workspace.database import Sql, listed
from reviewcore.workspace.evidence.finding import (
    FINDING_COLUMNS,
    FINDING_TABLES,
    Finding,
    to_finding,
)
from reviewcore.workspace.scores import SCORE_COLUMNS, SCORE_TABLES, to_ratings, to_scores
from reviewcore.workspace.settings import policy_in_force


class Ref(NamedTuple):
    """A review as someone saw it. A decision made with it fails if the review has moved on."""

    number: int
    stamp: int


@dataclass(frozen=True, slots=True)
class Item:
    #: Unique in the workspace, and never used again. The platform's id is `review.id`.
    number: int
    stamp: int
    review: Review
    source: str
    version: int
    #: None until the review is scored. Its complaints are those of `reports` that stand.
    analysis: Analysis | None
    model: str | None
    priority: float | None
    status: log.Status
    #: The entry that stands: who decided, when and why, or the edit that reopened the review.
    decision: log.Entry | None
    in_audit: bool
    #: Its complaints and mentions by category, with own categories and dismissed ones.
    reports: tuple[Report, ...]
    #: Copies, behaviour and campaign. None until the job has compared it with the rest.
    finding: Finding | None = None

    @property
    def ref(self) -> Ref:
        return Ref(self.number, self.stamp)


def load_items(sql: Sql, collection: int, numbers: Sequence[int]) -> list[Item]:
    """In the order given, without those that are not in the collection."""
    rows = sql.execute(
        "SELECT r.id, r.stamp, r.version, r.model, r.priority, r.status, r.decision, r.audit,"
        f" c.title, c.text, c.fields, o.name AS source, g.predicted, g.aspects, {SCORE_COLUMNS},"
        f" {FINDING_COLUMNS} FROM json_each(?) wanted CROSS JOIN reviews r ON r.id = wanted.value"
        " JOIN contents c ON c.review = r.id JOIN sources o ON o.id = r.source"
        f" {SCORE_TABLES} {FINDING_TABLES}"
        " LEFT JOIN ratings g ON g.review = r.id WHERE r.collection = ?",
        [listed(numbers), collection],
    ).fetchall()
    policy = policy_in_force(sql)
    decisions = log.load_entries(sql, {row["decision"] for row in rows})
    scored = {row["id"]: (to_review(row), to_scores(row)) for row in rows if row["model"]}
    reported = load_reports(sql, scored)
    items = []
    for row in rows:
        review, scores = scored.get(row["id"]) or (to_review(row), None)
        reports = reported.get(row["id"], ())
        analysis = None
        if scores:
            analysis = Analysis(review, as_ruled(scores, reports), to_ratings(row), policy)
        items.append(
            Item(
                number=row["id"],
                review=review,
                analysis=analysis,
                reports=reports,
                decision=decisions.get(row["decision"]),
                in_audit=row["audit"] is not None,
                finding=to_finding(row),
                **{
                    n: row[n] for n in ("stamp", "source", "version", "model", "priority", "status")
                },
            )
        )
    return items
