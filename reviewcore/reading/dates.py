"""Dates in any common spelling. The day is taken as written, and epoch values as UTC."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from reviewcore.reading.options import DateOrder
from reviewcore.reading.ratings import parse_number
from reviewcore.reading.vocabulary import fold

_MONTH_NAMES = (
    "january januar janner janvier janv enero ene gennaio gen janeiro januari января",
    "february februar fevrier fevr febrero febbraio fevereiro fev februari февраля",
    "march marz mrz mars marzo marco maart mrt марта",
    "april avril avr abril abr aprile апреля",
    "may mai mayo maggio mag maio mei maj мая",
    "june juni juin junio giugno giu junho июня",
    "july juli juillet juil julio luglio lug julho июля",
    "august aout agosto ago augustus augusti августа",
    "september sept septembre septiembre settembre set setembro сентября",
    "october oktober okt octobre octubre ottobre ott outubro out октября",
    "november novembre noviembre novembro ноября",
    "december dezember dez decembre diciembre dic dicembre dezembro декабря",
)
_MONTHS = {
    word: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for word in (names[:3], *names.split())
}
_MONTH = f"({'|'.join(_MONTHS)})"
_DAY = r"(\d{1,2})(?:st|nd|rd|th|er|o)?"
_YEAR = r"(\d{4}|\d\d)(?![\d:])"
_YEAR_FIRST = re.compile(r"(?<![\d/.-])(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?!\d)")
_YEAR_LAST = re.compile(rf"(?<![\d:/.-])(\d{{1,2}})([-/. ]) ?(\d{{1,2}})(?:\2|,) ?{_YEAR}")
_DAY_MONTH = re.compile(rf"(?<![\d:]){_DAY}[ ./-]*(?:de |of )?{_MONTH}[ .,/-]*(?:de )?{_YEAR}")
_MONTH_DAY = re.compile(rf"\b{_MONTH}[ ./-]*{_DAY}[ ,/-]+(?:[\d:]{{8}} (?:\S+ )?)?{_YEAR}")
_EPOCH, _SPREADSHEET_EPOCH = date(1970, 1, 1), date(1899, 12, 30)

Readings = tuple[date | None, date | None]


def _day(year: str, month: str | int, day: str) -> date | None:
    full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)
    try:
        return date(full, int(month), int(day)) if 1900 <= full < 2200 else None
    except ValueError:
        return None


def _from_number(number: float) -> date | None:
    if 25_000 <= number < 75_000:
        return _SPREADSHEET_EPOCH + timedelta(int(number))
    if 19_000_000 <= number < 22_000_000:
        digits = str(int(number))
        return _day(digits[:4], digits[4:6], digits[6:])
    for per_second in (1, 10**3, 10**6, 10**9):
        if 3e8 <= number / per_second < 4e9:
            return _EPOCH + timedelta(number / per_second // 86_400)
    return None


def readings(value: str) -> Readings:
    """The date read day first and read month first. Most spellings give the same one twice."""
    # Cutting off the time of day lets timestamps share the cache.
    return _readings(value[:10] if value[4:5] == "-" == value[7:8] else value[:120])


@lru_cache(maxsize=16_384)
def _readings(value: str) -> Readings:
    day = None
    if (number := parse_number(value)) is not None:
        day = _from_number(number)
    elif match := _YEAR_FIRST.search(text := fold(value)):
        day = _day(*match.groups())
    elif match := _DAY_MONTH.search(text):
        day = _day(match[3], _MONTHS[match[2]], match[1])
    elif match := _MONTH_DAY.search(text):
        day = _day(match[3], _MONTHS[match[1]], match[2])
    elif match := _YEAR_LAST.search(text):
        return _day(match[4], match[3], match[1]), _day(match[4], match[1], match[3])
    elif match := re.fullmatch(r"/date\((\d{12,13})\S*\)/", text):
        day = _from_number(int(match[1]))
    return day, day


@dataclass
class OrderEvidence:
    """What a file's dates show about which of day and month comes first."""

    day_first: bool = False
    month_first: bool = False
    #: The first date that reads both ways, and its line.
    ambiguous: tuple[int, str] | None = None

    def add(self, values: Iterable[tuple[int, str]]) -> OrderEvidence:
        for line, value in values:
            by_day, by_month = readings(value)
            if by_day == by_month:
                continue
            if by_day and by_month:
                self.ambiguous = self.ambiguous or (line, value.strip())
            elif by_day:
                self.day_first = True
            else:
                self.month_first = True
        return self

    @property
    def order(self) -> DateOrder | None:
        if self.day_first != self.month_first:
            return "day-first" if self.day_first else "month-first"
        # No country that writes 03.04.2024 with full stops puts the month first.
        dotted = self.ambiguous and re.search(r"\d\. ?\d+\. ?\d", self.ambiguous[1])
        return "day-first" if dotted and not self.month_first else None

    @property
    def is_open(self) -> bool:
        return self.ambiguous is not None and self.order is None


def parse_date(value: str, order: DateOrder | None) -> date | None:
    by_day, by_month = readings(value)
    if order:
        return by_day if order == "day-first" else by_month
    return None if by_day and by_month and by_day != by_month else by_day or by_month
