"""Which words of a sentence state a complaint."""

import math
import re
from collections.abc import Sequence

_BREAKS = frozenset({"but", "although", "though", "however", "because", "except", "so", "and"})
#: Added to each token's log-odds. The network is sure of "throat" and less so of "my" and "hurts".
_GENEROSITY = 2.0


def ends_clause(token: str) -> bool:
    return token.lower() in _BREAKS or token[0] in ",;:.!?()…–—"


def best_phrase(tokens: Sequence[re.Match[str]], odds: Sequence[float]) -> tuple[int, int]:
    """The `[first, end)` tokens whose log-odds of lying in the phrase have the largest sum.

    Where every token is unlikely to, it is the whole clause around the likeliest.
    """
    best, first, end, total, start = -math.inf, 0, 1, 0.0, 0
    for place, value in enumerate(odds):
        if total <= 0:
            total, start = 0.0, place
        total += value + _GENEROSITY
        if total > best:
            best, first, end = total, start, place + 1
    if best <= 0:
        while first > 0 and not ends_clause(tokens[first - 1][0]):
            first -= 1
        while end < len(tokens) and not ends_clause(tokens[end][0]):
            end += 1
    while end - first > 1 and ends_clause(tokens[first][0]):
        first += 1
    while end - first > 1 and ends_clause(tokens[end - 1][0]):
        end -= 1
    return first, end
