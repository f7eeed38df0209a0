"""How numbers and dates are written, the same on every page."""

import datetime

from reviewcore.review import Scale

MISSING = "–"


def percent(share: float | None) -> str:
    """Whole percent. Rounding never turns a small chance into none, or a large one into all."""
    if share is None:
        return MISSING
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def chance(probability: float | None) -> str:
    """A model's probability, which is never shown as certain."""
    return percent(None if probability is None else min(max(probability, 1e-3), 1 - 1e-3))


def rating(value: float | None, scale: Scale) -> str:
    return MISSING if value is None else f"{round(value, 1):g} / {scale[1]:g}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day(date: datetime.date | None) -> str:
    return MISSING if date is None else f"{date.day} {date:%b %Y}"


def moment(at: datetime.datetime) -> str:
    """On this computer's clock."""
    local = at.astimezone()
    return f"{day(local)}, {local:%H:%M}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return count(max(round(seconds), 1), "second")
    return count(round(seconds / 60), "minute")


def excerpt(text: str, length: int = 200) -> str:
    line = " ".join(text[: 2 * length].split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def heading(name: str) -> str:
    """A user's own name for something, with a capital first letter and spaces for _."""
    return (name[:1].upper() + name[1:]).replace("_", " ")
