"""A collection's own categories, and the search of its reviews for them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewcore.complaints.categories import CATEGORIES
from reviewcore.review import InputError
from reviewcore.workspace import log
from reviewcore.workspace.contents import TELLING_WORDS, plain, storable, to_review
from reviewcore.workspace.database import AMONG, Scope, Sql, batches, column, listed, scalar
from reviewcore.workspace.settings import load_analyzer

if TYPE_CHECKING:
    from reviewcore.analyzer import Analyzer
    from reviewcore.complaints.own import OwnCategory

MAX_CATEGORIES, MAX_CATEGORY_NAME = 20, 40
_SEARCHED_BATCH = 2000
#: A collection's readable reviews that have not been searched for its newest category.
_DUE = (
    "FROM reviews r LEFT JOIN searched s ON s.review = r.id WHERE r.collection = ?1 AND r.readable"
    " AND coalesce(s.through, 0) < (SELECT max(id) FROM own_categories WHERE collection = ?1)"
)


class Definition(NamedTuple):
    name: str
    examples: Sequence[str]
    kind: Literal["health", "product"] = "health"
    #: The share of an example that a sentence must match. None is the matcher's default.
    closeness: float | None = None

    def matcher(self, analyzer: Analyzer) -> OwnCategory:
        from reviewcore.complaints.own import DEFAULT_CLOSENESS, OwnCategory

        if analyzer.finder is None:
            raise InputError("The active model cannot find complaints. Switch to one that can.")
        closeness = DEFAULT_CLOSENESS if self.closeness is None else self.closeness
        return OwnCategory(analyzer.finder, self.name, self.examples, self.kind, closeness)


def load_definitions(sql: Sql, collection: int) -> dict[int, Definition]:
    rows = sql.execute(
        "SELECT id, name, examples, kind, closeness FROM own_categories WHERE collection = ?"
        " ORDER BY id",
        [collection],
    )
    return {n: Definition(name, json.loads(examples), *rest) for n, name, examples, *rest in rows}


def own_categories(scope: Scope) -> list[Definition]:
    with scope.db.read() as sql:
        return list(load_definitions(sql, scope.id).values())


def add_category(
    scope: Scope,
    definition: Definition,
    analyzer: Analyzer | None = None,
    progress: Callable[[int, int], object] | None = None,
    *,
    by: str = log.LOCAL_USER,
) -> None:
    """Adds a category and searches the collection for it. Later imports are searched as scored."""
    name, given, kind, closeness = definition
    name = storable(plain(name))
    lines = given.splitlines() if isinstance(given, str) else given
    examples = [storable(plain(line)) for line in lines if line.strip()]
    if not (name[:1].isalnum() and len(name) <= MAX_CATEGORY_NAME):
        raise InputError(
            f"Give the category a name of up to {MAX_CATEGORY_NAME} characters, "
            "starting with a letter or digit."
        )
    if kind not in ("health", "product"):
        raise InputError(f"A category is about health or the product, not {kind!r}.")
    analyzer = analyzer or load_analyzer(scope.db)
    closeness = Definition(name, examples, kind, closeness).matcher(analyzer).closeness
    with scope.db.write() as sql:
        taken = [own.name for own in load_definitions(sql, scope.row(sql)["id"]).values()]
        if len(taken) >= MAX_CATEGORIES:
            raise InputError(f"A collection has up to {MAX_CATEGORIES} own categories. Remove one.")
        taken += [*CATEGORIES, *(category.label for category in CATEGORIES.values())]
        if name.casefold() in map(str.casefold, taken):
            raise InputError(f"There is already a category named {name}. Choose another name.")
        sql.execute(
            "INSERT INTO own_categories VALUES (NULL, ?, ?, ?, ?, ?)",
            [scope.id, name, json.dumps(examples), kind, closeness],
        )
        # The examples stay out of the log, since they may quote a reviewer.
        log.append(sql, by, "add_category", scope.id, name=name, examples=len(examples))
    search_categories(scope, analyzer, progress)


def remove_category(scope: Scope, name: str, *, by: str = log.LOCAL_USER) -> None:
    """Removes an own category with its hits and the rulings on them."""
    with scope.db.write() as sql:
        query = "DELETE FROM own_categories WHERE collection = ? AND name = ?"
        if not sql.execute(query, [scope.id, storable(name)]).rowcount:
            raise InputError(f"This collection has no own category named {name}.")
        log.append(sql, by, "remove_category", scope.id, name=storable(name))


def unsearched(sql: Sql, collection: int) -> int:
    if not scalar(sql, "SELECT 1 FROM own_categories WHERE collection = ?", collection):
        return 0
    return int(scalar(sql, f"SELECT count(*) {_DUE}", collection))


def search_categories(
    scope: Scope,
    analyzer: Analyzer | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Finishes a search for own categories that was interrupted."""
    for done, total in search(scope, analyzer or load_analyzer(scope.db)):
        if progress:
            progress(done, total)


def search(scope: Scope, analyzer: Analyzer) -> Iterator[tuple[int, int]]:
    """Searches each review once for each category. Safe to stop, and to run twice at once."""
    with scope.db.read() as sql:
        definitions = load_definitions(sql, scope.id)
        numbers = column(sql, f"SELECT r.id {_DUE} ORDER BY r.id", scope.id) if definitions else []
    if not numbers:
        return
    yield 0, len(numbers)
    matchers = {own: definition.matcher(analyzer) for own, definition in definitions.items()}
    done = 0
    for batch in batches(numbers, _SEARCHED_BATCH):
        with scope.db.read() as sql:
            rows = sql.execute(
                "SELECT c.*, r.digest, coalesce(s.through, 0) AS through FROM reviews r"
                " JOIN contents c ON c.review = r.id LEFT JOIN searched s ON s.review = r.id"
                f" WHERE r.id {AMONG}",
                [listed(batch)],
            ).fetchall()
        hits = []
        for own, matcher in matchers.items():
            due = [row for row in rows if row["through"] < own]
            for row, found in zip(due, matcher.find(map(to_review, due)), strict=True):
                if found:
                    hits.append((json.dumps(found), row["review"], row["digest"], own))
        with scope.db.write() as sql:
            # A review that was edited or erased meanwhile no longer has this digest.
            sql.executemany(
                "INSERT INTO searched SELECT id, ? FROM reviews WHERE id = ? AND digest = ?"
                " ON CONFLICT DO UPDATE SET through = max(through, excluded.through)",
                ((max(matchers), row["review"], row["digest"]) for row in rows),
            )
            sql.executemany(
                "INSERT OR IGNORE INTO own_hits SELECT r.id, o.id, ? FROM reviews r,"
                " own_categories o WHERE r.id = ? AND r.digest = ? AND o.id = ?",
                hits,
            )
        yield (done := done + len(batch)), len(numbers)


def forget_quotes(
    sql: Sql, numbers: str, name: re.Pattern[str] | None, only: int | None, by: str
) -> None:
    """Drops the examples that quote or name a reviewer being erased, and a category left empty."""
    categories = sql.execute(
        "SELECT id, collection, name, examples FROM own_categories"
        " WHERE coalesce(collection = ?, true)",
        [only],
    ).fetchall()
    if not categories:
        return
    texts = [
        plain(f"{title or ''} {text}").casefold()
        for table in ("contents", "earlier")
        for title, text in sql.execute(
            f"SELECT title, text FROM {table} WHERE review {AMONG}", [numbers]
        )
    ]

    def is_theirs(example: str) -> bool:
        words = example.casefold().split()
        starts = range(len(words) - TELLING_WORDS + 1)
        runs = [" ".join(words[start : start + TELLING_WORDS]).strip(".!?") for start in starts]
        return any(run in text for run in runs for text in texts) or bool(
            name and name.search(example)
        )

    for number, collection, called, packed in categories:
        if kept := [example for example in json.loads(packed) if not is_theirs(example)]:
            query = "UPDATE own_categories SET examples = ? WHERE id = ?"
            sql.execute(query, [json.dumps(kept), number])
        else:
            sql.execute("DELETE FROM own_categories WHERE id = ?", [number])
            log.append(sql, by, "remove_category", collection, name=called)
