"""The user's corrections to what the reader understood."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from reviewcore.reading.ratings import parse_scale
from reviewcore.review import InputError, Scale

FIELDS = (
    "text",
    "title",
    "rating",
    "reviewer",
    "product",
    "brand",
    "date",
    "verified",
    "label",
    "id",
)
#: Joins the names of columns that make up the text together: "Liked + Disliked".
JOINER = " + "

DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is worked out from the file."""

    #: Field -> column name. None says that the file has no such column.
    columns: Mapping[str, str | None] = field(default_factory=dict)
    #: The aspect columns, all of them. Empty says that there are none.
    aspects: tuple[str, ...] | None = None
    #: The lowest and highest possible rating. Text such as "1-10" is accepted too.
    scale: Scale | None = None
    date_order: DateOrder | None = None
    sheet: str | None = None
    #: The label value that means fake, where labels are codes such as 0 and 1.
    fake_label: str | None = None
    keep_contacts: bool = False
    #: Whether the text is stored as HTML.
    html: bool | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in self.columns:
            if name not in FIELDS:
                raise InputError(f"There is no field {name!r}. Choose from {', '.join(FIELDS)}.")
        if not self.columns.get("text", True):
            raise InputError("Reviews need a text column. Name one with --column text=NAME.")
        if self.date_order not in (None, "day-first", "month-first"):
            raise InputError(f"The date order is day-first or month-first, not {self.date_order}.")
        if self.aspects is not None:
            object.__setattr__(self, "aspects", tuple(self.aspects))
        if self.scale is not None:
            scale = parse_scale(self.scale)
            if scale is None:
                raise InputError(f"Give the scale from low to high, as in 1-10, not {self.scale}.")
            object.__setattr__(self, "scale", scale)

    def __hash__(self) -> int:
        return hash((frozenset(self.columns.items()), self.aspects, self.scale, self.sheet))

    def answer(self, option: str, choice: str) -> ReadOptions:
        """These options with one of a `Question`'s choices filled in."""
        return self.from_dict({**self.to_dict(), option: choice})

    def to_dict(self) -> dict[str, Any]:
        return asdict(replace(self, columns=dict(self.columns)))

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> ReadOptions:
        return cls(**saved)
