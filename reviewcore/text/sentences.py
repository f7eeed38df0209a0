"""Sentence boundaries, as offsets into the original text.

Reviews are not edited prose: spaces after full stops go missing, capitals are optional, and
some have no punctuation at all. The rules look at letter case only where nothing else can
decide, so that retyping a review in capitals does not change its sentences.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

#: A longer stretch without a boundary is divided, so that highlights stay readable.
MAX_SENTENCE_CHARACTERS = 320

_EMOJI = "\u2600-\u27bf\u2b50\U0001f000-\U0001faff\ufe0f\u200d"
_CANDIDATE = re.compile(
    rf"""
    (?=[.!?…。！？\n\r\u2028\u2029•{_EMOJI}])
    (?: (?P<stop>[.!?…。！？]+) ["'”’)\]]* (?:[ ]?[{_EMOJI}]+)*
      | (?P<line>[\n\r\u2028\u2029]\s*)
      | (?P<bullet>•)
      | [{_EMOJI}]++ (?=[ ]?[A-Z][a-z'’ ])
    )""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:(?<![\w'’])(?:mrs?|ms|dr|prof|st|mt|ave|blvd|vs|approx|appt|incl|esp|sq|ft|jr|sr)"
    r"|(?<!\w)[a-z]\.[a-z])\Z",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"\s*\d{1,2}")
_ADDRESS_START = re.compile(r"(?:www\.|://|@)\S*\Z|\bwww\Z", re.IGNORECASE)
_ADDRESS_END = re.compile(r"(?:com|net|org|edu|gov|io|uk|co|html?|jpg|png|pdf)\b", re.IGNORECASE)
_INITIAL = re.compile(r"(?<=(?<![\w'’])[a-z]\.)[a-z](?![\w'’])", re.IGNORECASE)
_WORD_CHARACTER = re.compile(r"[^\W_]")
_PAUSES = (
    re.compile(r"[,;:]\s+|\s[-–—]\s+"),
    re.compile(r"\s(?=(?:but|and|so|because|then|also)\s)", re.IGNORECASE),
    re.compile(r"\s+"),
)


def split_sentences(text: str) -> list[Span]:
    """The `[start, end)` of each sentence. Together they cover all but white space."""
    spans: list[Span] = []
    start = 0
    for end in _boundaries(text):
        while end - start > MAX_SENTENCE_CHARACTERS:
            pause = _pause(text, start, end)
            _append_trimmed(spans, text, start, pause)
            start = pause
        _append_trimmed(spans, text, start, end)
        start = end
    return spans


def _boundaries(text: str) -> Iterator[int]:
    """Where sentences end. Marks with no word of their own join a neighbouring sentence."""
    start = 0
    word = _WORD_CHARACTER.search(text)
    for match in _CANDIDATE.finditer(text):
        if word is None:
            break
        if word.start() < match.start() and _ends_sentence(text, start, match):
            start = match.start() if match["bullet"] else match.end()
            word = _WORD_CHARACTER.search(text, start)
            if word is not None:
                yield start
    yield len(text)


def _ends_sentence(text: str, start: int, match: re.Match[str]) -> bool:
    at, after = match.span()
    following = text[after : after + 1]
    if match["line"]:
        # A long line that goes on in lower case was wrapped, not ended.
        wrapped = at - start > 40 and following.islower() and match["line"].count("\n") == 1
        return not wrapped
    stop = match["stop"]
    if stop is None:
        return True
    if stop == "." and (
        _ABBREVIATION.search(text, max(start, at - 6), at)
        or _LIST_NUMBER.fullmatch(text, start, at)
    ):
        return False
    if following.isspace() or after > match.end("stop") or not stop.isascii():
        return following not in ",;"
    return following.isalpha() and not (
        _ADDRESS_START.search(text, max(start, at - 80), at)
        or (stop == "." and (_ADDRESS_END.match(text, after) or _INITIAL.match(text, after)))
    )


def _pause(text: str, start: int, end: int) -> int:
    """The most natural place to divide an overlong stretch, near the middle of its first part."""
    reach = min(end - start, MAX_SENTENCE_CHARACTERS * 3 // 2)
    middle = start + reach // 2
    for pattern in _PAUSES:
        places = [m.end() for m in pattern.finditer(text, middle - 80, middle + 80)]
        if places:
            return min(places, key=lambda place: abs(place - middle))
    return middle


def _append_trimmed(spans: list[Span], text: str, start: int, end: int) -> None:
    piece = text[start:end].lstrip()
    if piece:
        first = end - len(piece)
        spans.append((first, first + len(piece.rstrip())))
