"""Cells with two values: verified or not, fake or genuine."""

from __future__ import annotations

import re
from functools import lru_cache

from reviewcore.reading.ratings import parse_number
from reviewcore.reading.vocabulary import fold, read_name, word_set
from reviewcore.review import Label

_YES = word_set("true t yes y x ja j oui si sim wahr vrai verdadero да 是 ✓ ✔")
_NO = word_set("false f no n nein non nao nee falsch faux falso нет 否")
_FAKE = word_set("fake deceptive fraud fraudulent spam cg generated")
_GENUINE = word_set("genuine truthful real authentic legit legitimate ham or original")
_NEGATION = re.compile(r"(?:not|non|nicht|un)[ _-]?")


def keyword(value: str) -> str:
    """A cell's value without the differences that do not matter: case, accents, 1.0 for 1."""
    number = parse_number(value)
    return fold(value).strip(" \t\n.") if number is None else str(number)


@lru_cache(maxsize=256)
def parse_flag(value: str) -> bool | None:
    word = keyword(value)
    if word in _YES or word == "1":
        return True
    return False if word in _NO or word == "0" else None


@lru_cache(maxsize=256)
def parse_verified(value: str) -> bool | None:
    """Reads badges such as "Verified Purchase" as well as yes and no."""
    if (flag := parse_flag(value)) is not None or len(value) > 40:
        return flag
    word = keyword(value)
    positive = _NEGATION.sub("", word, count=1) if _NEGATION.match(word) else word
    return positive == word if read_name(positive).has("verified") else None


@lru_cache(maxsize=256)
def parse_label(value: str) -> Label | None:
    word = keyword(value)
    if word in _FAKE or word in _GENUINE:
        return "fake" if word in _FAKE else "genuine"
    return "genuine" if _NEGATION.sub("", word, count=1) in _FAKE else None
