"""Plain text, pasted or in a file: one review a paragraph, or in a file without any, a line."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from reviewcore.reading.tables import MAX_ROW_CHARACTERS
from reviewcore.review import Review

_LIST_ITEM = re.compile(r"(?i)(?:[-+*•] |(?:pros|cons)\b)")
#: Editors and mail programs wrap between these columns.
_WRAPPED_AT = range(40, 121)


def is_one_a_line(head: str) -> bool:
    """Whether a text is a list of reviews, rather than one review that is wrapped or has a list."""
    lines = [line.strip() for line in head.strip().splitlines()]
    if len(lines) < 3 or not all(lines):
        return False
    if len(lines) < 20 and any(map(_LIST_ITEM.match, lines[1:])):
        return False
    width = max(map(len, lines))
    # A line is wrapped where a sentence goes on below it with a word that would not have fitted.
    wrapped = sum(
        len(line) + 1 + len(below.split()[0]) > 0.85 * width
        and (below[0].islower() or line[-1] == ",")
        for line, below in pairwise(lines)
    )
    return width not in _WRAPPED_AT or wrapped < (len(lines) - 1) / 2


def filled_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each line that is not empty, with its number."""
    return ((number, body) for number, line in enumerate(lines, 1) if (body := line.strip()))


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each paragraph with the line on which it starts."""
    gathered: list[str] = []
    start = size = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        if line.strip():
            start = start if gathered else number
            # A paragraph this long is refused anyway, so the rest need not be held.
            if size < MAX_ROW_CHARACTERS:
                gathered.append(line)
                size += len(line)
        elif gathered:
            yield start, "".join(gathered).strip()
            gathered, size = [], 0


def split_pasted(text: str) -> list[Review]:
    """One review for each paragraph."""
    return [Review(paragraph) for _, paragraph in paragraphs(io.StringIO(text, newline=None))]
