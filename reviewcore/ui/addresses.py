"""A view of the queue as URL parameters, and back."""

import datetime
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar, get_args

from reviewcore.review import Verdict
from reviewcore.workspace import REASONS, Filters, Status

T = TypeVar("T")
Parameters = dict[str, list[str]]

#: No status in a URL means the open reviews, so every status needs a word of its own.
_ANY = "any"
NAMES = (
    *("status", "verdict", "product", "reviewer", "stars", "since", "until"),
    *("reason", "words", "audit", "reviews", "entry"),
)


def to_parameters(filters: Filters) -> Parameters:
    statuses: list[str] = [*filters.statuses] or [_ANY]
    found: dict[str, Sequence[object]] = {
        "status": [] if statuses == ["open"] else statuses,
        "verdict": filters.verdicts,
        "product": filters.products,
        "reviewer": [filters.reviewer],
        "stars": filters.stars,
        "since": [filters.since],
        "until": [filters.until],
        "reason": filters.reasons,
        "words": [filters.words or None],
        "audit": ["yes" if filters.audit else None],
        "reviews": [] if filters.numbers is None else [".".join(map(str, filters.numbers))],
        "entry": [filters.entry],
    }
    texts = {name: [str(v) for v in values if v is not None] for name, values in found.items()}
    return {name: values for name, values in texts.items() if values}


def to_filters(parameters: Parameters) -> Filters:
    """Leaves out whatever makes no sense, since anyone can edit or truncate a URL."""

    def among(name: str, choices: Sequence[T]) -> list[T]:
        return [choice for choice in choices if str(choice) in parameters.get(name, ())]

    def one(name: str, parse: Callable[[str], T]) -> T | None:
        with suppress(LookupError, ValueError):
            return parse(parameters[name][-1])
        return None

    def numbers(text: str) -> tuple[int, ...]:
        return tuple(int(part) for part in text.split(".") if part.isdecimal() and len(part) < 18)

    unset: list[Status] = [] if _ANY in parameters.get("status", ()) else ["open"]
    return Filters(
        statuses=among("status", get_args(Status)) or unset,
        verdicts=among("verdict", get_args(Verdict)),
        products=list(dict.fromkeys(parameters.get("product", ()))),
        reviewer=one("reviewer", str),
        stars=tuple(among("stars", range(1, 6))),
        since=one("since", datetime.date.fromisoformat),
        until=one("until", datetime.date.fromisoformat),
        reasons=among("reason", list(REASONS)),
        words=one("words", str) or "",
        audit="audit" in parameters,
        numbers=one("reviews", numbers),
        entry=one("entry", lambda text: numbers(text)[0]),
    )
