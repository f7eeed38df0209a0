"""Deciding, in bulk or singly, and undoing. Nothing here overwrites a decision unseen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from reviewcore.review import InputError, Label
from reviewcore.workspace import log
from reviewcore.workspace.database import AMONG, Scope, Sql, column, listed, scalar
from reviewcore.workspace.filters import OPEN, Filters, select
from reviewcore.workspace.items import Ref
from reviewcore.workspace.settings import policy_in_force

Action = Literal["keep", "remove", "escalate", "skip", "reopen", "overturn"]


class Reason(NamedTuple):
    wording: str
    #: The actions that it can justify.
    actions: tuple[Action, ...]
    #: What it teaches the detector, if anything.
    label: Label | None = None


_AGAINST: tuple[Action, ...] = ("remove", "escalate")
_FOR: tuple[Action, ...] = ("keep", "overturn")

REASONS: Mapping[str, Reason] = {
    "fake": Reason("Fake: not written from real experience", _AGAINST, "fake"),
    "genuine": Reason("Genuine: written by a real customer", _FOR, "genuine"),
    "no_breach": Reason("No breach of the rules found", _FOR),
    "conflict_of_interest": Reason("Undisclosed reward or conflict of interest", _AGAINST),
    "duplicate": Reason("Posted more than once", _AGAINST),
    "advertising": Reason("Advertising or spam", _AGAINST),
    "abusive": Reason("Abusive or unlawful", _AGAINST),
    "personal_data": Reason("Reveals personal data", _AGAINST),
    "off_topic": Reason("Not about the product", _AGAINST),
    "safety": Reason("Reports a safety problem", ("keep", "escalate")),
    "second_opinion": Reason("Needs a second opinion", ("escalate", "skip", "reopen")),
    "other": Reason("Other: see the note", get_args(Action)),
}

_UNDOABLE = (*get_args(Action), "undo")


class Conflict(InputError):
    """The action would overwrite or discard something that its author has not seen."""


@dataclass(frozen=True, slots=True)
class Outcome:
    #: The log entry, for undoing. None if no review was changed.
    entry: log.Entry | None
    changed: int
    #: The reviews that were left alone, being decided, edited or gone since they were listed.
    passed_over: list[int]


def reasons_for(action: Action) -> dict[str, str]:
    """The reasons to offer for an action, as {key: wording}."""
    return {key: reason.wording for key, reason in REASONS.items() if action in reason.actions}


def _validate(action: Action, reason: str | None) -> None:
    if action not in get_args(Action):
        raise InputError(f"{action!r} is not an action. Choose from {', '.join(get_args(Action))}.")
    fitting = reasons_for(action)
    # The platform must be told the ground of a removal.
    if reason not in fitting and (reason is not None or action == "remove"):
        raise InputError(f"To {action} a review, give one of these reasons: {', '.join(fitting)}.")


def _apply(
    sql: Sql,
    scope: Scope,
    numbers: list[int],
    action: Action,
    reason: str | None,
    note: str | None,
    by: str,
) -> log.Entry:
    entry = log.append(sql, by, action, scope.id, reason=reason, note=note, count=len(numbers))
    state = log.State(log.OUTCOMES[action], reason, entry)
    log.record_changes(sql, entry, dict.fromkeys(numbers, state), policy_in_force(sql))
    return log.load_entry(sql, entry)


def decide(
    scope: Scope,
    ref: Ref,
    action: Action,
    *,
    reason: str | None = None,
    note: str | None = None,
    by: str = log.LOCAL_USER,
) -> log.Entry:
    """Decides the review that `item.ref` stands for. The same call twice is one decision.

    "overturn" reinstates a removed review on appeal, and "reopen" puts one back in the queue.
    Raises Conflict if the review was decided or edited after the ref was read.
    """
    _validate(action, reason)
    number, seen = ref
    with scope.db.write() as sql:
        row = sql.execute(
            "SELECT status, stamp FROM reviews WHERE id = ? AND collection = ?", [number, scope.id]
        ).fetchone()
        if row is None:
            raise Conflict("This review is no longer in the collection.")
        if row["stamp"] != seen:
            last = log.load_entries(sql, [row["stamp"]]).get(row["stamp"])
            since = "SELECT count(*) FROM changes WHERE review = ? AND entry > ?"
            asked = (by, action, reason, (note or "").strip() or None)
            repeated = last and (last.by, last.action, last.reason, last.note) == asked
            if last and repeated and scalar(sql, since, number, seen) == 1:
                return last
            raise Conflict(f"{_what_happened(last, row['status'])} Look again before you decide.")
        if action == "overturn" and row["status"] != "removed":
            raise InputError("Only a removal can be overturned.")
        if action == "skip" and row["status"] not in ("open", "skipped"):
            raise InputError(f"This review is {row['status']}, so it cannot be skipped.")
        return _apply(sql, scope, [number], action, reason, note, by)


def _what_happened(last: log.Entry | None, status: str) -> str:
    if last is None or last.action not in _UNDOABLE:
        return "This review's text has changed since you opened it."
    return f"{last.by} has acted on this review since you opened it, and it is now {status}."


def freeze(scope: Scope, filters: Filters = OPEN) -> list[Ref]:
    """The undecided reviews of a view as they are now, to be confirmed and then decided.

    Escalated reviews are included only where the filter asks for them.
    """
    undecided = ["open", "skipped"] + ["escalated"] * ("escalated" in filters.statuses)
    with scope.db.read() as sql:
        found = select(sql, scope.id, filters)
        query = f"SELECT json_array(id, stamp) {found.source} AND +status {AMONG} {found.order}"
        pairs = column(sql, query, *found.values, listed(undecided), nested=True)
    return list(map(Ref._make, pairs))


def decide_many(
    scope: Scope,
    refs: Iterable[Ref],
    action: Action,
    *,
    reason: str | None = None,
    note: str | None = None,
    by: str = log.LOCAL_USER,
) -> Outcome:
    """One decision, all or nothing, for those of the reviews that are undecided and unchanged."""
    _validate(action, reason)
    seen = dict(refs)
    eligible = {"overturn": ["removed"], "skip": ["open"], "reopen": ["skipped", "escalated"]}.get(
        action, ["open", "skipped", "escalated"]
    )
    with scope.db.write() as sql:
        rows = sql.execute(
            f"SELECT id, stamp FROM reviews NOT INDEXED WHERE id {AMONG} AND collection = ?"
            f" AND status {AMONG}",
            [listed(seen), scope.id, listed(eligible)],
        )
        numbers = [number for number, stamp in rows if stamp == seen[number]]
        entry = _apply(sql, scope, numbers, action, reason, note, by) if numbers else None
    return Outcome(entry, len(numbers), sorted(seen.keys() - set(numbers)))


def undo(scope: Scope, entry: int, *, note: str | None = None, by: str = log.LOCAL_USER) -> Outcome:
    """Takes back a decision, a bulk decision or an undo, wherever it still stands.

    Raises Conflict if it stands nowhere.
    """
    with scope.db.write() as sql:
        undone = log.load_entries(sql, [entry]).get(entry)
        if not undone or undone.collection != scope.id or undone.action not in _UNDOABLE:
            raise InputError("That entry is not a decision in this collection.")
        rows = sql.execute(
            "SELECT c.review, c.previous, r.decision = c.decision AND r.version = c.version"
            " FROM changes c LEFT JOIN reviews r ON r.id = c.review WHERE c.entry = ?",
            [entry],
        ).fetchall()
        states = {n: log.state_after(sql, previous, n) for n, previous, stands in rows if stands}
        if not states:
            raise Conflict("Nothing to undo: this is already undone, or a later change stands.")
        new = log.append(sql, by, "undo", scope.id, note=note, undoes=entry, count=len(states))
        log.record_changes(sql, new, states, policy_in_force(sql))
        passed_over = [number for number, _, stands in rows if not stands]
        return Outcome(log.load_entry(sql, new), len(states), passed_over)


def last_decision(scope: Scope, *, by: str = log.LOCAL_USER) -> log.Entry | None:
    """This person's latest decision that still stands anywhere: what an undo key takes back."""
    with scope.db.read() as sql:
        entry = scalar(
            sql,
            f"SELECT id FROM log l WHERE collection = ? AND actor = ? AND action {AMONG}"
            " AND EXISTS (SELECT 1 FROM changes c JOIN reviews r ON r.id = c.review"
            " WHERE c.entry = l.id AND r.decision = l.id) ORDER BY id DESC LIMIT 1",
            *(scope.id, by, listed(get_args(Action))),
        )
        return log.load_entry(sql, entry) if entry else None
