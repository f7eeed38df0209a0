"""Where two texts differ, for showing a pair of copies side by side."""

from difflib import SequenceMatcher

from reviewcore.forensics.fingerprints import WORD, spelling
from reviewcore.text.sentences import Span

# Past this many words, difflib must skip the commonest ones to stay quick.
_EXACT_WORDS = 1000


def differences(first: str, second: str) -> tuple[list[Span], list[Span]]:
    """The `[start, end)` of each run of words that the other text lacks at that place.

    Case, accents, spacing and punctuation are not differences.
    """
    left, right = (list(WORD.finditer(text)) for text in (first, second))
    a, b = ([spelling(word[0]) for word in words] for words in (left, right))
    matcher = SequenceMatcher(None, a, b, autojunk=max(len(a), len(b)) > _EXACT_WORDS)
    changes = [code[1:] for code in matcher.get_opcodes() if code[0] != "equal"]
    return (
        [(left[i].start(), left[j - 1].end()) for i, j, _, _ in changes if i < j],
        [(right[i].start(), right[j - 1].end()) for _, _, i, j in changes if i < j],
    )
