"""A column as seen in a sample of rows: what its name says and what its values look like."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from reviewcore.reading.dates import readings
from reviewcore.reading.flags import parse_flag
from reviewcore.reading.ratings import is_blank, parse_number, parse_rating
from reviewcore.reading.vocabulary import Name, read_name

_EMAIL = re.compile(
    r"\s*(?:mailto:|[^<>@]{0,80}<)?[^\s@<>/]{1,64}@[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2,}>?\s*"
)
_IP = re.compile(r"(?i)(?:\d{1,3}\.){3}\d{1,3}|(?:[0-9a-f]{1,4}:){7}\w+|(?=.*::)[0-9a-f:]{3,39}")
_PHONE = re.compile(r"\+\d[\d ().-]{7,18}|\(\d{3}\) ?\d{3}[ -]\d{4}|\d{3}-\d{3}-\d{4}")
_CONTACT = frozenset({"contact", "contacts", "kontakt", "contacto", "whatsapp"})
#: An address, or too many digits for a date.
_REACHABLE = re.compile(r"\w@\w|\d(?:[ ()-]{0,2}\d){8}(?!\d*:)")
_LINK = re.compile(r"(?:https?://|www\.)\S+")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_TESTED_VALUES = 200


def is_email(value: str) -> bool:
    return "@" in value and len(value) < 330 and bool(_EMAIL.fullmatch(value))


def is_typed(value: str) -> bool:
    """Whether a cell holds a number, a date, a link or an address rather than words."""
    value = value.strip()
    return (
        parse_number(value) is not None
        or (len(value) < 36 and any(readings(value)))
        or bool(_LINK.fullmatch(value))
        or is_email(value)
    )


def word_count(value: str) -> float:
    return len(value[:500].split()) + len(_UNSPACED_SCRIPT.findall(value[:100])) / 2


@dataclass
class Column:
    header: str
    #: The cell of each sampled row, empty ones included.
    cells: list[str]

    @cached_property
    def name(self) -> Name:
        return read_name(self.header)

    @cached_property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell and not cell.isspace()]

    @cached_property
    def _tested(self) -> list[str]:
        spread = self.values[:: len(self.values) // _TESTED_VALUES + 1]
        return [value.strip()[:500] for value in spread if not is_blank(value)]

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(value)) for value in self._tested) / (len(self._tested) or 1)

    @cached_property
    def variety(self) -> float:
        """Distinct values over values."""
        return len(set(self.values)) / (len(self.values) or 1)

    @cached_property
    def mean_words(self) -> float:
        return sum(map(word_count, self._tested)) / (len(self._tested) or 1)

    @cached_property
    def is_wordy(self) -> bool:
        return self.share(lambda value: is_typed(value) or parse_flag(value) is not None) <= 0.7

    @cached_property
    def row_scores(self) -> list[float | None]:
        return [rating[0] if (rating := parse_rating(cell)) else None for cell in self.cells]

    @cached_property
    def scores(self) -> list[float]:
        return [score for score in self.row_scores if score is not None]

    @cached_property
    def marked_share(self) -> float:
        """The share of values such as "4/5" or "80%". A blend such as "70/30" is no mark."""

        def is_mark(value: str) -> bool:
            score, top = parse_rating(value) or (0, None)
            return top is not None and score <= top and (0 < top <= 20 or top == 100)

        return self.share(is_mark)

    @cached_property
    def is_contact(self) -> bool:
        """Whether it holds e-mail addresses, phone numbers, IP addresses or a person's address."""
        name = self.name
        if name.has("email", "ip") and self.share(lambda value: re.search("[@.:]", value)):
            return True
        if name.has("phone") and self.share(lambda v: len(re.findall(r"\d", v)) >= 7) > 0.3:
            return True
        if not _CONTACT.isdisjoint(name.words) and self.share(_REACHABLE.search) > 0.3:
            return True
        if "address" in name.words and (
            name.has("person") or {"shipping", "billing"} & {*name.words}
        ):
            return True
        if "version" in name.words:
            return False
        return self.share(lambda v: is_email(v) or _IP.fullmatch(v) or _PHONE.fullmatch(v)) > 0.5
