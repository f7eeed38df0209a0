"""Which words of a sentence state a complaint."""

import re
from collections.abc import Sequence

import numpy as np

_BREAKS = frozenset({"but", "although", "though", "however", "because", "except", "so", "and"})


def ends_clause(token: str) -> bool:
    return token.lower() in _BREAKS or token[0] in ",;:.!?()…–—"


def best_phrase(tokens: Sequence[re.Match[str]], odds: np.ndarray) -> tuple[int, int]:
    """The `[first, end)` tokens whose log-odds of lying in the phrase have the largest sum.

    Where no token is likely to, it is the whole clause around the likeliest.
    """
    totals = np.concatenate([[0], np.cumsum(odds)])
    end = 1 + int(np.argmax(totals[1:] - np.minimum.accumulate(totals[:-1])))
    first = int(np.argmin(totals[:end]))
    if odds.max() <= 0:
        while first > 0 and not ends_clause(tokens[first - 1][0]):
            first -= 1
        while end < len(tokens) and not ends_clause(tokens[end][0]):
            end += 1
    while end - first > 1 and ends_clause(tokens[first][0]):
        first += 1
    while end - first > 1 and ends_clause(tokens[end - 1][0]):
        end -= 1
    return first, end
