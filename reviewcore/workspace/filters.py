"""Which reviews a view holds, and in what order, as SQL that an index can answer."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from reviewcore.review import InputError, Policy, Verdict
from reviewcore.workspace.contents import storable
from reviewcore.workspace.database import AMONG, Sql, column, listed, scalar
from reviewcore.workspace.log import Status
from reviewcore.workspace.settings import policy_in_force

MAX_SEARCH_TERMS = 32
#: Up to this many matches are looked up and sorted. More are tested while walking the order.
_FEW_MATCHES = 10_000
_TERM = re.compile(r'(-?)(?:"([^"]+)"|([^\s"]+))')


@dataclass(frozen=True, slots=True)
class Filters:
    """A review must pass every filter that is set. `Filters()` holds the whole collection."""

    statuses: Sequence[Status] = ()
    verdicts: Sequence[Verdict] = ()
    products: Sequence[str] = ()
    reviewer: str | None = None
    #: Whole stars, 1 to 5. A rating on another scale counts as the nearest.
    stars: Sequence[int] = ()
    #: Both days are included.
    since: datetime.date | None = None
    until: datetime.date | None = None
    #: Decisions' reasons: keys of REASONS.
    reasons: Sequence[str] = ()
    #: All of these words, in any inflection. Also "a phrase", and -word to leave some out.
    words: str = ""
    #: Only the audit sample, in the order drawn.
    audit: bool = False
    #: Only these reviews.
    numbers: Sequence[int] | None = None
    #: Only the reviews that this log entry changed.
    entry: int | None = None

    def __post_init__(self) -> None:
        for name in ("statuses", "verdicts", "products", "reasons"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        for kind, chosen, known in (
            ("status", self.statuses, get_args(Status)),
            ("verdict", self.verdicts, get_args(Verdict)),
            ("number of stars", self.stars, range(1, 6)),
        ):
            if unknown := [value for value in chosen if value not in known]:
                choices = ", ".join(map(str, known))
                raise InputError(f"{unknown[0]!r} is not a {kind}. Choose from {choices}.")


EVERYTHING = Filters()
OPEN = Filters(statuses=["open"])
ESCALATED = Filters(statuses=["escalated"])
AUDIT = Filters(statuses=["open"], audit=True)


@dataclass(frozen=True, slots=True)
class Selection:
    """`SELECT ... {source} {order}`, with `values` bound."""

    source: str
    order: str
    values: list[Any]


def verdict_condition(verdict: Verdict, policy: Policy) -> str:
    flag, unsure = policy.evidence_at(policy.flag_at), policy.evidence_at(policy.unsure_at)
    return {
        "flag": f"evidence >= {flag!r}",
        "unsure": f"evidence >= {unsure!r} AND evidence < {flag!r}",
        "clear": f"evidence < {unsure!r}",
        "not_assessed": "evidence IS NULL AND model IS NOT NULL",
    }[verdict]


def select(sql: Sql, collection: int, filters: Filters) -> Selection:
    where: list[str] = []
    values: list[Any] = []

    def need(condition: str, *bound: Any) -> None:
        where.append(f"({condition})")
        values.extend(bound)

    need("collection = ?", collection)
    # Each later filter names a narrower index. SQLite cannot tell, having no statistics.
    index, order = "INDEXED BY reviews_by_priority", "ORDER BY priority DESC, id"
    for name, chosen in (("status", filters.statuses), ("reason", filters.reasons)):
        if chosen:
            need(f"{name} IN ({', '.join('?' * len(chosen))})", *chosen)
    if filters.stars:
        need(" OR ".join(f"stars >= {n - 0.5} AND stars < {n + 0.5}" for n in filters.stars))
    if filters.since:
        need("date >= ?", filters.since.toordinal())
    if filters.until:
        need("date <= ?", filters.until.toordinal())
    if filters.verdicts:
        policy = policy_in_force(sql)
        need(" OR ".join(verdict_condition(verdict, policy) for verdict in filters.verdicts))
    if filters.reasons or (filters.statuses and "open" not in filters.statuses):
        need("status != 'open'")
        index = "INDEXED BY reviews_by_status"
    if filters.products:
        need(f"product IS NOT NULL AND product {AMONG}", listed(filters.products))
        index = "INDEXED BY reviews_by_product"
    included, excluded = search_terms(filters.words)
    if included:
        query = " AND ".join(included) + "".join(f" NOT {term}" for term in excluded)
        matches = _matches(sql, query)
        if len(matches) <= _FEW_MATCHES:
            need(f"id {AMONG}", listed(matches.tolist()))
            index = "NOT INDEXED"
        else:
            need("substr(?, id, 1) = x'01'", _mask(matches))
    elif excluded:
        need("substr(?, id, 1) IS NOT x'01'", _mask(_matches(sql, " OR ".join(excluded))))
    if filters.reviewer is not None:
        need("reviewer = ?", storable(filters.reviewer))
        index = "INDEXED BY reviews_by_reviewer"
    if filters.audit:
        need("audit IS NOT NULL")
        index, order = "INDEXED BY reviews_in_audit", "ORDER BY audit"
    if filters.entry is not None:
        need("id IN (SELECT review FROM changes WHERE entry = ?)", filters.entry)
        index = "NOT INDEXED"
    if filters.numbers is not None:
        need(f"id {AMONG}", listed(map(int, filters.numbers)))
        index = "NOT INDEXED"
    return Selection(f"FROM reviews {index} WHERE {' AND '.join(where)}", order, values)


def passing(sql: Sql, collection: int, filters: Filters, numbers: Sequence[int]) -> list[int]:
    """Those of a few reviews that are in a view, in the order given."""
    among = numbers if filters.numbers is None else list(set(numbers) & set(filters.numbers))
    view = select(sql, collection, replace(filters, numbers=among))
    found = set(column(sql, f"SELECT id {view.source}", *view.values))
    return [number for number in numbers if number in found]


def search_terms(words: str) -> tuple[list[str], list[str]]:
    """Each term quoted, so that nothing typed is FTS5 syntax."""
    included: list[str] = []
    excluded: list[str] = []
    for minus, phrase, word in _TERM.findall(storable(words).replace("\0", " ")):
        (excluded if minus else included).append(f'"{phrase or word}"')
    if len(included + excluded) > MAX_SEARCH_TERMS:
        raise InputError(f"Search for at most {MAX_SEARCH_TERMS} words, or quote them as a phrase.")
    # Punctuation is not indexed: beside words it is ignored, and alone it finds nothing.
    return [term for term in included if any(map(str.isalnum, term))] or included, excluded


def _matches(sql: Sql, query: str) -> np.ndarray:
    found = scalar(sql, "SELECT group_concat(rowid) FROM words WHERE words MATCH ?", query)
    return np.fromstring(found or "", np.int64, sep=",")


def _mask(numbers: np.ndarray) -> bytes:
    """A byte for each review, which SQLite tests far faster than it builds a set."""
    mask = np.zeros(numbers.max(initial=0) + 1, np.uint8)
    mask[numbers] = 1
    return mask[1:].tobytes()
