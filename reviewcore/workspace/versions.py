"""An edited review's versions, and the differences between them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reviewcore.forensics.differences import differences
from reviewcore.review import Review
from reviewcore.text.sentences import Span
from reviewcore.workspace.contents import Stored, to_review
from reviewcore.workspace.database import Scope, Sql


@dataclass(frozen=True, slots=True)
class Version:
    version: int
    review: Review
    #: The words that went, as spans of the version before's text, and those that came.
    removed: list[Span]
    added: list[Span]
    #: The title, rating or aspects, where they differ from the version before, as (old, new).
    changed_fields: Mapping[str, tuple[Any, Any]]


def versions(scope: Scope, number: int) -> list[Version]:
    """Every version of a review, oldest first."""
    with scope.db.read() as sql:
        rows = sql.execute(
            "SELECT e.version, e.title, e.text, e.fields, e.replaced_by FROM earlier e"
            " JOIN reviews r ON r.id = e.review WHERE r.id = :number AND r.collection = :collection"
            " UNION ALL SELECT r.version, c.title, c.text, c.fields, NULL FROM contents c"
            " JOIN reviews r ON r.id = c.review WHERE r.id = :number AND r.collection = :collection"
            " ORDER BY 5 NULLS LAST",
            {"number": number, "collection": scope.id},
        ).fetchall()
    found: list[Version] = []
    for version, review in {row["version"]: to_review(row) for row in rows}.items():
        before = found[-1].review if found else review
        pairs = {
            n: (getattr(before, n), getattr(review, n)) for n in ("title", "rating", "aspects")
        }
        changed = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
        found.append(Version(version, review, *differences(before.text, review.text), changed))
    return found


def set_aside(sql: Sql, number: int, replaced_by: int) -> None:
    """Keeps a review as it is now, for its history and for undoing the import."""
    sql.execute(
        "INSERT OR IGNORE INTO earlier SELECT r.id, ?, r.version, r.decision, r.reviewer, c.title,"
        " c.text, c.fields FROM reviews r JOIN contents c ON c.review = r.id WHERE r.id = ?",
        [replaced_by, number],
    )


def overwrite(sql: Sql, number: int, stored: Stored, version: int) -> None:
    values = {**stored._asdict(), "number": number, "version": version}
    sql.execute(
        "UPDATE reviews SET content = :content, digest = :digest, reviewer = :reviewer,"
        " product = :product, brand = :brand, stars = :stars, date = :date, version = :version"
        " WHERE id = :number",
        values,
    )
    sql.execute(
        "UPDATE contents SET title = :title, text = :text, fields = :fields WHERE review = :number",
        values,
    )
