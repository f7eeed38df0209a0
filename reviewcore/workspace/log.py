"""The append-only log: who did what, when and why, and each review's score at the time."""

from __future__ import annotations

import datetime
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from reviewcore.review import InputError, Policy, Verdict
from reviewcore.workspace.contents import storable
from reviewcore.workspace.database import AMONG, Database, Scope, Sql, column, listed, scalar
from reviewcore.workspace.paging import PAGE_SIZE, Page, offset_of

Status = Literal["open", "kept", "removed", "escalated", "skipped"]

#: The status in which each kind of entry leaves its reviews. An undo restores an earlier one.
OUTCOMES: Mapping[str, Status] = {
    "keep": "kept",
    "remove": "removed",
    "escalate": "escalated",
    "skip": "skipped",
    "reopen": "open",
    "overturn": "kept",
    "edited": "open",
}

#: The actor where nobody is signed in.
LOCAL_USER = "local user"


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    at: datetime.datetime
    by: str
    action: str
    collection: int | None
    reason: str | None
    note: str | None
    #: How many reviews it changed.
    count: int
    undoes: int | None
    undone_by: int | None
    details: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Change:
    """What an entry did to one review, and that review's score at the time."""

    entry: Entry
    number: int
    #: The platform's id. None if it has none, or if the review is no longer stored.
    review_id: str | None
    status: Status
    version: int
    deception: float | None
    verdict: Verdict | None
    model: str | None


class State(NamedTuple):
    status: Status = "open"
    reason: str | None = None
    #: The entry that stands, or 0.
    decision: int = 0


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def append(
    sql: Sql,
    by: str,
    action: str,
    collection: int | None = None,
    *,
    reason: str | None = None,
    note: str | None = None,
    undoes: int | None = None,
    **details: Any,
) -> int:
    """Adds an entry of any kind. `details` cannot be erased: put no reviewer's words in them."""
    if not by.strip():
        raise InputError("The log needs to know who is acting. Give a name.")
    entry = sql.execute(
        "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        [now(), storable(by), action, collection, reason, undoes, json.dumps(details)],
    ).lastrowid
    assert entry is not None
    if note and note.strip():
        sql.execute("INSERT INTO notes VALUES (?, ?)", [entry, storable(note.strip())])
    return entry


def record_changes(sql: Sql, entry: int, states: Mapping[int, State], policy: Policy) -> None:
    """Puts each review in its new state, under this entry."""
    rows = sql.execute(
        f"SELECT id, decision, version, evidence, model FROM reviews WHERE id {AMONG}",
        [listed(states)],
    ).fetchall()
    sql.executemany(
        "INSERT INTO changes (entry, review, previous, status, reason, decision, version,"
        " deception, verdict, model) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (
                *(entry, number, previous, *states[number], version),
                *(policy.probability(evidence), model and policy.verdict(evidence), model),
            )
            for number, previous, version, evidence, model in rows
        ),
    )


def state_after(sql: Sql, entry: int, number: int) -> State:
    row = sql.execute(
        "SELECT status, reason, decision FROM changes WHERE entry = ? AND review = ?",
        [entry, number],
    ).fetchone()
    return State(*row) if row else State()


def load_entries(sql: Sql, ids: Iterable[int]) -> dict[int, Entry]:
    rows = sql.execute(
        "SELECT l.*, n.note, (SELECT max(id) FROM log WHERE undoes = l.id) AS undone_by"
        f" FROM log l LEFT JOIN notes n ON n.entry = l.id WHERE l.id {AMONG}",
        [listed(ids)],
    )
    entries = {}
    for row in rows:
        details = json.loads(row["details"])
        entries[row["id"]] = Entry(
            id=row["id"],
            at=datetime.datetime.fromisoformat(row["at"]),
            by=row["actor"],
            action=row["action"],
            collection=row["collection"],
            reason=row["reason"],
            note=row["note"],
            count=details.pop("count", 0),
            undoes=row["undoes"],
            undone_by=row["undone_by"],
            details=details,
        )
    return entries


def load_entry(sql: Sql, entry: int) -> Entry:
    return load_entries(sql, [entry])[entry]


def history(
    db: Database,
    collection: Scope | None = None,
    *,
    by: str | None = None,
    actions: Iterable[str] = (),
    page: int = 1,
    size: int = PAGE_SIZE,
) -> Page[Entry]:
    """The log, newest first. A collection's includes the entries about the whole workspace."""
    where: dict[str, Any] = {"?": True}
    if collection:
        where["coalesce(collection = ?, true)"] = collection.id
    if by:
        where["actor = ?"] = by
    if actions := list(actions):
        where[f"action {AMONG}"] = listed(actions)
    matching, values = f"FROM log WHERE {' AND '.join(where)}", where.values()
    with db.read() as sql:
        total = scalar(sql, f"SELECT count(*) {matching}", *values)
        query = f"SELECT id {matching} ORDER BY id DESC LIMIT ? OFFSET ?"
        ids = column(sql, query, *values, size, offset_of(page, size))
        entries = load_entries(sql, ids)
    return Page([entries[entry] for entry in ids], page, size, total)


def load_changes(sql: Sql, where: str, *values: Any) -> list[Change]:
    rows = sql.execute(
        "SELECT c.entry, c.review, json_extract(t.fields, '$.id'), c.status, c.version,"
        " c.deception, c.verdict, c.model FROM changes c"
        f" LEFT JOIN contents t ON t.review = c.review WHERE {where}",
        values,
    ).fetchall()
    entries = load_entries(sql, {row[0] for row in rows})
    return [Change(entries[entry], *rest) for entry, *rest in rows]


def changes(db: Database, entry: int, *, page: int = 1, size: int = PAGE_SIZE) -> Page[Change]:
    """The reviews that an entry changed, with their scores at the time."""
    with db.read() as sql:
        total = scalar(sql, "SELECT count(*) FROM changes WHERE entry = ?", entry)
        where = "c.entry = ? ORDER BY c.review LIMIT ? OFFSET ?"
        return Page(load_changes(sql, where, entry, size, offset_of(page, size)), page, size, total)


def review_history(scope: Scope, number: int) -> list[Change]:
    """Everything that was decided about one review, oldest first."""
    with scope.db.read() as sql:
        found = load_changes(sql, "c.review = ? ORDER BY c.entry", number)
    return [change for change in found if change.entry.collection == scope.id]


def replay(scope: Scope) -> dict[int, State]:
    """The state of each stored review that the log mentions, worked out from the log alone."""
    states: dict[int, State] = {}
    decided: dict[tuple[int, int], State] = {}
    with scope.db.read() as sql:
        for entry, action, reason, number, restored in sql.execute(
            "SELECT l.id, l.action, l.reason, c.review, c.decision FROM log l"
            " JOIN changes c ON c.entry = l.id JOIN reviews r ON r.id = c.review"
            " WHERE l.collection = ? ORDER BY l.id",
            [scope.id],
        ):
            if action in OUTCOMES:
                decided[entry, number] = State(OUTCOMES[action], reason, entry)
            states[number] = decided.get((restored, number), State())
    return states
