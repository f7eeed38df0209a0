"""Pairs a staged file's rows with the stored reviews that they are.

An id means something only within a source, and a file's name says nothing about its source. So
unless the user names one, a file continues the sources whose reviews it agrees with.
"""

from __future__ import annotations

from collections.abc import Iterator

from reviewcore.review import Review, Scale
from reviewcore.workspace.contents import load_reviews, to_review, to_stored
from reviewcore.workspace.database import AMONG, Sql, column, listed, scalar
from reviewcore.workspace.resemblance import Resemblance, is_edit, merged, resemblance
from reviewcore.workspace.staging import SLOTS, STORED, Staged

#: Clashing ids that are read to judge a source.
SAMPLE = 200
#: Rows of one id that are compared with a row, so that a repeated id costs no quadratic time.
CANDIDATES = 20


def find_known(sql: Sql, collection: int) -> None:
    """Fills `temp.known` with the stored reviews that share a key with a staged row."""
    sql.execute(
        "CREATE INDEX temp.incoming_keys ON incoming (key, content, digest, has_id, telling)"
    )
    # With no column types, like `incoming`: SQLite will not use an index across affinities.
    sql.execute("CREATE TEMP TABLE known (id INTEGER PRIMARY KEY, source, key, content, digest)")
    sql.execute(
        "INSERT INTO known SELECT id, source, key, content, digest FROM reviews NOT INDEXED"
        " WHERE collection = ? AND +key IN (SELECT key FROM incoming)",
        [collection],
    )
    sql.execute("CREATE INDEX temp.known_keys ON known (key, content, digest)")


def continued_sources(sql: Sql, collection: int, staged: Staged) -> list[int]:
    """The sources that the file is another export of, the best supported first."""
    support = {}
    for source in column(sql, "SELECT DISTINCT source FROM known"):
        twin = "FROM incoming i WHERE i.key = k.key AND i.content = k.content"
        exact, telling, with_id = sql.execute(
            "SELECT count(*), total(telling), total(has_id) FROM"
            f" (SELECT (SELECT telling {twin}) AS telling, (SELECT has_id {twin}) AS has_id"
            " FROM known k WHERE source = ?) WHERE telling IS NOT NULL",
            [source],
        ).fetchone()
        others = column(
            sql,
            f"SELECT id FROM known k WHERE source = ? AND NOT EXISTS (SELECT 1 {twin})"
            " ORDER BY key",
            source,
        )
        alike, clashing = _judge(sql, others)
        # Two shops may well share a review 17 that says "Great", so such a match counts for less.
        agreeing = telling + alike + (exact - telling) / 2
        if agreeing >= clashing and (
            telling + alike > 0
            or with_id > 1
            or exact >= min(staged.size, _size(sql, collection, source))
        ):
            support[source] = agreeing
    return sorted(support, key=lambda source: -support[source])


def latest_scale(sql: Sql, sources: list[int]) -> Scale | None:
    """The scale of the newest rated review of the best supported source."""
    row = sql.execute(
        "SELECT c.* FROM reviews r NOT INDEXED CROSS JOIN contents c ON c.review = r.id"
        " WHERE source = ? AND stars IS NOT NULL ORDER BY r.id DESC LIMIT 1",
        sources[:1],
    ).fetchone()
    return to_review(row).rating_scale if row else None


def _size(sql: Sql, collection: int, source: int) -> int:
    query = "SELECT count(*) FROM reviews WHERE +collection = ? AND source = ?"
    return int(scalar(sql, query, collection, source))


def _judge(sql: Sql, numbers: list[int]) -> tuple[float, float]:
    """Of stored reviews whose key comes with other content: how many are edits, how many clash."""
    sample = load_reviews(sql, numbers[:SAMPLE])
    alike = clashing = 0
    for stored in sample.values():
        rows = sql.execute(
            "SELECT * FROM incoming WHERE key = ? LIMIT ?", [to_stored(stored).key, CANDIDATES]
        ).fetchall()
        if any(resemblance(stored, to_review(row)) == Resemblance.SAME for row in rows):
            alike += 1
        elif stored.id:
            clashing += 1
    scale = len(numbers) / max(len(sample), 1)
    return alike * scale, clashing * scale


def pair(sql: Sql, sources: list[int], staged: Staged) -> None:
    """Fills `temp.pairs`, and `temp.fresh` with the rows that are new.

    A pair's outcome is 'same', 'edited', or 'refreshed' where only details such as votes differ.
    """
    sql.execute(f"DELETE FROM known WHERE source NOT {AMONG}", [listed(sources)])
    sql.execute("CREATE TEMP TABLE pairs (n INTEGER PRIMARY KEY, review INTEGER UNIQUE, outcome)")
    _pair_by_occurrence(sql)
    _pair_by_resemblance(sql)
    for n in column(sql, "SELECT n FROM pairs WHERE outcome IS NULL"):
        _settle(sql, n, staged)
    sql.execute("CREATE TEMP TABLE fresh (place INTEGER PRIMARY KEY, n INTEGER)")
    sql.execute(
        "INSERT INTO fresh (n) SELECT n FROM incoming WHERE n NOT IN (SELECT n FROM pairs)"
        " ORDER BY n"
    )


def _pair_by_occurrence(sql: Sql) -> None:
    """The nth row with some key and content is the nth stored review with them."""
    ranked = (
        "SELECT {0}, key, content, digest,"
        " row_number() OVER (PARTITION BY key, content ORDER BY digest, {0}) AS occurrence FROM {1}"
    )
    if not scalar(sql, "SELECT 1 FROM known"):
        return
    sql.execute(f"CREATE TEMP TABLE ranked AS {ranked.format('id', 'known')}")
    sql.execute("CREATE INDEX temp.ranked_keys ON ranked (key, content, occurrence)")
    sql.execute(
        "INSERT INTO pairs SELECT i.n, k.id, iif(i.digest = k.digest, 'same', NULL)"
        f" FROM ({ranked.format('n', 'incoming')}) i"
        " CROSS JOIN ranked k USING (key, content, occurrence)"
    )


def _pair_by_resemblance(sql: Sql) -> None:
    sql.execute(
        "CREATE TEMP TABLE unpaired AS SELECT id, key, content FROM known"
        " WHERE id NOT IN (SELECT review FROM pairs)"
    )
    sql.execute("CREATE INDEX temp.unpaired_keys ON unpaired (key, id)")
    left = "FROM incoming WHERE n NOT IN (SELECT n FROM pairs)"
    # Content that is still in the file under another id was renumbered, not edited.
    sql.execute(f"DELETE FROM unpaired WHERE content IN (SELECT content {left})")
    for n in column(sql, f"SELECT n {left} AND key IN (SELECT key FROM unpaired) ORDER BY n"):
        row = sql.execute("SELECT * FROM incoming WHERE n = ?", [n]).fetchone()
        incoming, key = to_review(row), row["key"]
        repeated = any(
            scalar(sql, f"SELECT 1 FROM {table} WHERE key = ? LIMIT 1 OFFSET 1", key)
            for table in ("incoming", "known")
        )
        # An id that is unique in its source is believed unless the rows contradict it.
        enough = Resemblance.SAME if repeated else Resemblance.UNKNOWN
        for number, stored in _candidates(sql, key):
            if resemblance(stored, incoming) >= enough:
                sql.execute("INSERT INTO pairs VALUES (?, ?, NULL)", [n, number])
                sql.execute("DELETE FROM unpaired WHERE key = ? AND id = ?", [key, number])
                break


def _candidates(sql: Sql, key: int) -> Iterator[tuple[int, Review]]:
    rows = sql.execute(
        "SELECT c.* FROM unpaired u CROSS JOIN contents c ON c.review = u.id WHERE u.key = ?"
        " ORDER BY u.id LIMIT ?",
        [key, CANDIDATES],
    ).fetchall()
    return ((row["review"], to_review(row)) for row in rows)


def _settle(sql: Sql, n: int, staged: Staged) -> None:
    """Names a pair's outcome, and leaves in `incoming` what is to be stored for it."""
    query = "SELECT c.* FROM pairs p CROSS JOIN contents c USING (review) WHERE p.n = ?"
    stored = to_review(sql.execute(query, [n]).fetchone())
    incoming = to_review(sql.execute("SELECT * FROM incoming WHERE n = ?", [n]).fetchone())
    review = merged(stored, incoming, staged.absent)
    outcome = "same" if review == stored else "edited" if is_edit(stored, review) else "refreshed"
    sql.execute("UPDATE pairs SET outcome = ? WHERE n = ?", [outcome, n])
    if outcome != "same" and review != incoming:
        sql.execute(
            f"UPDATE incoming SET ({STORED}) = ({SLOTS}) WHERE n = ?", [*to_stored(review), n]
        )
