"""What the platform must be told: removals and reinstatements since the last hand-off."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from reviewcore.review import InputError
from reviewcore.workspace import log
from reviewcore.workspace.database import AMONG, Scope, Sql, batches, column, listed, scalar
from reviewcore.workspace.decisions import REASONS
from reviewcore.workspace.exports import Target, write
from reviewcore.workspace.items import Item, load_items

if TYPE_CHECKING:
    from reviewcore.writing import Format

#: The grounds that copies and behaviour bear on. They say nothing of abuse, for one.
_SHOWN_BY_FINDINGS = ("fake", "conflict_of_interest", "duplicate", "advertising", "other")


class Pending(NamedTuple):
    removals: int
    reinstatements: int


def _due(sql: Sql, collection: int) -> tuple[list[int], list[int]]:
    # A review that came back edited, and was removed again, is handed off again.
    removals = (
        "SELECT id FROM reviews INDEXED BY reviews_by_status WHERE collection = ?"
        " AND status != 'open' AND status = 'removed' AND handed IS NOT version ORDER BY id"
    )
    # Editing a removed review reopens it, but must not put it back on the platform undecided.
    reinstatements = (
        "SELECT id FROM reviews INDEXED BY reviews_handed WHERE collection = ?"
        " AND handed IS NOT NULL AND (status = 'kept' OR status != 'removed' AND version = handed)"
    )
    return column(sql, removals, collection), column(sql, reinstatements, collection)


def pending_handoff(scope: Scope) -> Pending:
    with scope.db.read() as sql:
        return Pending(*map(len, _due(sql, scope.id)))


def hand_off(scope: Scope, *, by: str = log.LOCAL_USER) -> log.Entry:
    """Records the pending changes as one hand-off, which `export_handoff` writes at any time."""
    with scope.db.write() as sql:
        removals, reinstatements = _due(sql, scope.id)
        if not (due := removals + reinstatements):
            raise InputError("Nothing has been removed or reinstated since the last hand-off.")
        entry = log.append(sql, by, "handoff", scope.id, count=len(due), removals=len(removals))
        for batch in batches(due):
            items = load_items(sql, scope.id, batch)
            lines = [(entry, item.number, json.dumps(_line(sql, item))) for item in items]
            sql.executemany("INSERT INTO handoffs VALUES (?, ?, ?)", lines)
        sql.execute(
            f"UPDATE reviews SET handed = iif(status = 'removed', version, NULL) WHERE id {AMONG}",
            [listed(due)],
        )
        return log.load_entry(sql, entry)


def _line(sql: Sql, item: Item) -> dict[str, Any]:
    removal = item.status == "removed"
    entry = item.decision.id if item.decision and item.status != "open" else item.stamp
    [change] = log.load_changes(sql, "c.entry = ? AND c.review = ?", entry, item.number)
    decision, review = change.entry, item.review
    suspected = removal and change.verdict in ("flag", "unsure")
    analysis = item.analysis if suspected else None
    signs = list(analysis.scores.signs_of_fake) if analysis else []
    finding = item.finding if removal and decision.reason in _SHOWN_BY_FINDINGS else None
    if finding and (suspected or finding.is_a_sign):
        suspected = True
        signs += finding.reasons
    ground = REASONS[decision.reason].wording if decision.reason else "Removal withdrawn"
    strongest = analysis and max(analysis.sentences, key=lambda s: s.effect or 0, default=None)
    return {
        "id": review.id,
        "source": item.source,
        "action": "remove" if removal else "reinstate",
        "ground": ground,
        "on_appeal": decision.action == "overturn",
        "evidence": "\n".join(signs) or None,
        "quote": strongest and review.text[strongest.start : strongest.end],
        "deception": change.deception and round(change.deception, 6),
        "automated_detection": suspected,
        "automated_decision": False,
        "model": change.model,
        "decided_by": decision.by,
        "decided_at": decision.at.isoformat(),
        "entry": decision.id,
        # To find a review that has no id.
        "reviewer": review.reviewer,
        "product": review.product,
        "date": review.date and review.date.isoformat(),
        "text": review.text,
    }


def export_handoff(scope: Scope, entry: int, target: Target, format: Format | None = None) -> int:
    """Writes a hand-off as it was recorded, and counts the rows."""
    with scope.db.read() as sql:
        query = "SELECT 1 FROM log WHERE id = ? AND collection = ? AND action = 'handoff'"
        if not scalar(sql, query, entry, scope.id):
            raise InputError("That entry is not a hand-off of this collection.")
        numbers = column(sql, "SELECT review FROM handoffs WHERE entry = ?", entry)

    def lines() -> Iterator[dict[str, Any]]:
        for batch in batches(numbers):
            with scope.db.read() as sql:
                query = f"SELECT line FROM handoffs WHERE entry = ? AND review {AMONG}"
                found = column(sql, query, entry, listed(batch), nested=True)
                # Notes are joined only now, so that an erasure has one place to clear them.
                entries = log.load_entries(sql, {line["entry"] for line in found})
            yield from (line | {"note": entries[line["entry"]].note} for line in found)

    return write(lines(), target, format)
