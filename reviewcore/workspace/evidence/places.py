"""The stored map of a collection."""

from __future__ import annotations

from typing import NamedTuple

from reviewcore.workspace.database import Scope
from reviewcore.workspace.filters import EVERYTHING, Filters, passing

_OPENING_CHARACTERS = 140


class Place(NamedTuple):
    number: int
    x: float
    y: float
    evidence: float | None
    stars: float | None
    product: str | None
    #: The start of its text.
    opening: str
    #: Whether it passes the filters.
    passes: bool


def places(scope: Scope, filters: Filters = EVERYTHING) -> list[Place]:
    with scope.db.read() as sql:
        rows = sql.execute(
            "SELECT id, x, y, evidence, stars, product, substr(text, 1, ?) FROM places p"
            " JOIN reviews ON id = p.review JOIN contents c ON c.review = id"
            " WHERE p.collection = ? ORDER BY p.review",
            [_OPENING_CHARACTERS, scope.id],
        ).fetchall()
        chosen = set(passing(sql, scope.id, filters, [row[0] for row in rows]))
    return [Place._make((*row, row[0] in chosen)) for row in rows]
