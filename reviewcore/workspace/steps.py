"""What a scoring job does, in order. A step must be safe to stop at any point and run again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from reviewcore.workspace.complaints import own
from reviewcore.workspace.contents import to_review
from reviewcore.workspace.database import AMONG, Scope, batches, column, give_way, listed, scalar
from reviewcore.workspace.scores import (
    SCORE_COLUMNS,
    SCORE_TABLES,
    store_ratings,
    store_scores,
    to_scores,
)
from reviewcore.workspace.settings import adopt_model_policy

if TYPE_CHECKING:
    from reviewcore.analyzer import Analyzer

#: Small at first, so that the first results come at once.
_FIRST_BATCH, _SCORED_BATCH = 64, 512


class Step(NamedTuple):
    name: str
    #: Yields (done, total) after each piece of work. The job may be cancelled at any yield.
    run: Callable[[Work], Iterator[tuple[int, int]]]


@dataclass(frozen=True)
class Work:
    scope: Scope
    analyzer: Analyzer


def score_texts(work: Work) -> Iterator[tuple[int, int]]:
    """Reviews with no score, then those scored by another model."""
    db, collection, analyzer = work.scope.db, work.scope.id, work.analyzer
    due = " UNION ALL ".join(
        f"SELECT id FROM reviews WHERE collection = ?1 AND model {test}"
        for test in ("IS NULL", "< ?2", "> ?2")
    )
    values = collection, analyzer.version
    with db.write() as sql:
        adopt_model_policy(sql, analyzer.policy)
    with db.read() as sql:
        total = scalar(sql, f"SELECT count(*) FROM ({due})", *values)
        newest = scalar(sql, "SELECT coalesce(max(id), 0) FROM reviews")
    done = 0
    yield done, total
    while True:
        with db.read() as sql:
            # An import that is still running adds to the total.
            arrived, newest = sql.execute(
                "SELECT count(*), coalesce(max(id), ?1) FROM reviews NOT INDEXED"
                " WHERE id > ?1 AND collection = ?2",
                [newest, collection],
            ).fetchone()
            rows = sql.execute(
                "SELECT r.id, r.digest, c.* FROM reviews r JOIN contents c ON c.review = r.id"
                f" WHERE r.id IN ({due} LIMIT ?3)",
                [*values, _SCORED_BATCH if done else _FIRST_BATCH],
            ).fetchall()
        if not rows:
            return
        scores = analyzer.score_texts([to_review(row) for row in rows])
        with db.write() as sql:
            query = f"SELECT id, digest FROM reviews WHERE id {AMONG}"
            current = dict(sql.execute(query, [listed(row["id"] for row in rows)]))
            unaltered = {
                row["id"]: one
                for row, one in zip(rows, scores, strict=True)
                if current.get(row["id"]) == row["digest"]
            }
            store_scores(sql, collection, unaltered, analyzer.version, analyzer.vector_version)
        done += len(rows)
        total = max(total + arrived, done)
        yield done, total


def compare(work: Work) -> Iterator[tuple[int, int]]:
    """Copies, behaviour, campaigns and the map, and the priority that they give."""
    # Imported late, so that opening the queue does not wait for SciPy.
    from reviewcore.workspace.evidence.recording import record

    return record(work.scope, work.analyzer.version)


def rate(work: Work) -> Iterator[tuple[int, int]]:
    """Predicted ratings and aspects, which depend on the whole collection."""
    db, version = work.scope.db, work.analyzer.version
    with db.read() as sql:
        fit = work.analyzer.collection(work.scope.row(sql)["preset"])
        query = "SELECT id FROM reviews WHERE collection = ? AND model = ? ORDER BY id"
        numbers = column(sql, query, work.scope.id, version)
    # Each review is read once and written once, and counts a half for either.
    added: list[int] = []
    for batch in batches(numbers, 2000):
        with db.read() as sql:
            rows = sql.execute(
                f"SELECT c.*, {SCORE_COLUMNS} FROM reviews r JOIN contents c ON c.review = r.id"
                f" {SCORE_TABLES} WHERE r.id {AMONG} AND r.model = ?",
                [listed(batch), version],
            ).fetchall()
        if rows:
            fit.add([to_review(row) for row in rows], [to_scores(row) for row in rows])
        added += [row["review"] for row in rows]
        yield len(added) // 2, len(numbers)
    if not added:
        return
    results, written = zip(added, fit.ratings(), strict=True), 0
    while ratings := dict(islice(results, 1000)):
        with db.write() as sql:
            store_ratings(sql, ratings)
        written += len(ratings)
        yield (len(added) + written) // 2, len(numbers)
        give_way()


STEPS = [
    Step("Scoring reviews", score_texts),
    Step("Searching for own categories", lambda work: own.search(work.scope, work.analyzer)),
    Step("Finding copies and campaigns", compare),
    Step("Estimating ratings and aspects", rate),
]
