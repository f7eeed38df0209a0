"""Plain text, pasted or in a file: one review a paragraph."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from itertools import chain

from reviewcore.reading.tables import MAX_ROW_CHARACTERS
from reviewcore.review import Review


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
