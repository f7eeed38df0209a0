"""Where a search's words stand in a review, in whichever inflection the word index matched."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from itertools import accumulate

from reviewcore.text.sentences import Span
from reviewcore.workspace.database import Scope
from reviewcore.workspace.filters import search_terms


def word_spans(scope: Scope, words: str, numbers: Iterable[int]) -> dict[int, list[Span]]:
    """By review, the `[start, end)` of each match in its text. `words` is as in `Filters`."""
    terms, marker = " OR ".join(search_terms(words)[0]), secrets.token_hex()
    query = "SELECT highlight(words, 1, ?1, ?1) FROM words WHERE words MATCH ?2 AND rowid = ?3"
    spans: dict[int, list[Span]] = {}
    with scope.db.read() as sql:
        for number in numbers if terms else ():
            for (marked,) in sql.execute(query, [f"<{marker}>", terms, number]):
                ends = list(accumulate(map(len, marked.split(f"<{marker}>"))))
                spans[number] = list(zip(ends[::2], ends[1::2], strict=False))
    return spans
