"""Confirming or dismissing a report, and finding the serious ones before a removal."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import get_args

from reviewcore.review import InputError
from reviewcore.workspace import log
from reviewcore.workspace.complaints.reports import Ruling
from reviewcore.workspace.contents import wording_of
from reviewcore.workspace.database import AMONG, Scope, column, listed
from reviewcore.workspace.decisions import Conflict
from reviewcore.workspace.items import Item, load_items

ACTIONS = {
    "confirmed": "confirm_complaint",
    "dismissed": "dismiss_complaint",
    None: "reset_complaint",
}


def rule(
    scope: Scope, item: Item, category: str, ruling: Ruling | None, *, by: str = log.LOCAL_USER
) -> None:
    """Confirms or dismisses one of `item.reports`. None takes the ruling back.

    It holds for these words, whatever model reads them. Raises Conflict if they have changed.
    """
    if ruling not in ACTIONS:
        raise InputError(f"A complaint can be {' or '.join(get_args(Ruling))}, not {ruling!r}.")
    wording = wording_of(item.review.title, item.review.text)
    with scope.db.write() as sql:
        current = next(iter(load_items(sql, scope.id, [item.number])), None)
        if current is None or wording_of(current.review.title, current.review.text) != wording:
            raise Conflict("This review has been edited or erased since you opened it. Look again.")
        report = next((own for own in current.reports if own.category == category), None)
        if report is None:
            raise Conflict("This review no longer has that complaint. Look again.")
        if report.ruling == ruling:
            return
        entry = log.append(
            sql, by, ACTIONS[ruling], scope.id, review=item.number, category=category
        )
        key = item.number, wording, category
        sql.execute("DELETE FROM rulings WHERE (review, wording, category) = (?, ?, ?)", key)
        if ruling:
            sql.execute(
                "INSERT INTO rulings VALUES (?, ?, ?, ?, ?, ?, ?)",
                [*key, scope.id, ruling, json.dumps(report.complaints), entry],
            )


def serious_among(scope: Scope, numbers: Iterable[int]) -> list[int]:
    """Those of these reviews that have a serious complaint which nobody has dismissed."""
    these = listed(numbers)
    with scope.db.read() as sql:
        candidates = column(
            sql,
            f"SELECT review FROM hits WHERE collection = ? AND serious AND +review {AMONG}"
            f" UNION SELECT review FROM rulings WHERE collection = ? AND +review {AMONG}",
            *(scope.id, these) * 2,
        )
        items = load_items(sql, scope.id, candidates)
    return [item.number for item in items if any(r.serious and r.stands for r in item.reports)]
