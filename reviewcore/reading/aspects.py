"""Finds the columns in which reviewers scored aspects, whatever the aspects are called."""

from __future__ import annotations

import re
import statistics
from collections.abc import Collection
from dataclasses import dataclass

from reviewcore.reading.columns import Column
from reviewcore.reading.exported import ASPECT_COLUMN
from reviewcore.reading.fields import counts_rows
from reviewcore.reading.ratings import likely_scale, parse_rating, scale_in_name
from reviewcore.reading.vocabulary import read_name, word_set
from reviewcore.review import STARS, Scale

_GROUP = re.compile(r"(?i)(?:aspects?|ratings?|scores|criteria)$")
_GROUPED = re.compile(r"([^./]+)[./](.+?)(?:[./](?:value|score|rating|stars))?", re.IGNORECASE)
#: Words for things that are measured or counted, unless the numbers rise with the rating.
_MEASURES = word_set(
    """price prices cost amount paid fee usd eur gbp discount tip size weight height width
    nicotine mg ml percent pct abv year years month months week weeks days hours minutes nights
    guests adults children people party visits orders purchases items units bottles playtime
    priority severity attempts lat lng latitude longitude floor batch cluster topic recommend
    recommended preis menge prix precio"""
)
_NEVER = ("id", "code", "scale", "floor", "reply", "label", "fake", "verified", "link", "count")
_ENOUGH = 20


@dataclass(frozen=True, slots=True)
class Aspect:
    name: str
    column: str
    #: None where it shares the rating's scale.
    scale: Scale | None = None
    #: Where each row may state the scale, and whether the score was given or imputed.
    scale_columns: tuple[str, ...] = ()
    source_column: str = ""


def is_group(header: str) -> bool:
    """Whether a column or key such as "subratings" holds several named scores."""
    return bool(_GROUP.search(header)) and not read_name(header).has("count", "thing", "seller")


def _name_in_group(header: str) -> str | None:
    """ "Value" for "attributes.subratings.Value.score"."""
    for start in reversed((0, *(dot.end() for dot in re.finditer("[./]", header)))):
        match = _GROUPED.fullmatch(header, start)
        if match and is_group(header[: match.end(1)]):
            return match[2]
    return None


def exported_aspect(header: str) -> Aspect | None:
    if (match := ASPECT_COLUMN.fullmatch(header)) and match[2] == "score":
        return Aspect(match[1], header, None, (f"{match[1]}: scale",), f"{match[1]}: source")
    if header.startswith("aspects.") and not header.endswith(
        (".source", ".low", ".high", ".mentioned", ".scale")
    ):
        name = header.removeprefix("aspects.").removesuffix(".score")
        return Aspect(name, header, None, (f"aspect_scales.{name}",), f"aspects.{name}.source")
    return None


def describe_aspect(column: Column, headers: Collection[str], scale: Scale) -> Aspect:
    header = column.header
    name = _name_in_group(header)
    stem = header[: header.rindex(name) + len(name)] if name else header
    stated = tuple(
        other
        for other in headers
        if other.startswith(f"{stem}.") and read_name(other[len(stem) :]).words[-1:] in _TOPS
    )
    own = scale_in_name(header) or _own_scale(column, scale)
    name = name or header
    return Aspect(name, header, own, (f"aspect_scales.{name}", *stated), f"{stem}.source")


_TOPS = (("range",), ("max",), ("scale",))


def _own_scale(column: Column, scale: Scale) -> Scale | None:
    likely = likely_scale(column.scores)
    if likely[1] > scale[1]:
        return likely
    is_telling = len(column.scores) >= max(3, min(_ENOUGH, len(column.cells) / 2))
    return likely if STARS[1] <= likely[1] < scale[1] and is_telling else None


def is_aspect(column: Column, rating: Column | None, scale: Scale) -> bool:
    if column.share(parse_rating) < 0.7:
        return False
    if grouped := _name_in_group(column.header):
        is_detail = "." in grouped or read_name(grouped).only(*_NEVER, "rating", "overall")
        return not is_detail and not grouped.isdigit() and max(column.scores) <= 100
    name = column.name
    if name.has(*_NEVER) or not name.words:
        return False
    is_quality = name.is_quality
    if not name.unknown and not is_quality:
        return False
    scores = column.scores
    if column.marked_share > 0.7 and "%" not in column.values[0]:
        return True
    is_rated = name.has("rating") or bool(scale_in_name(column.header))
    is_measure = not _MEASURES.isdisjoint(name.words) or name.has(
        "date", "about", "person", "occasion", "review", "body"
    )
    is_plain_quality = (
        is_quality
        and _MEASURES.isdisjoint(name.words)
        and name.within("review", "person", "thing", "seller", "body")
    )
    is_named = is_rated or is_plain_quality or name.words == ("location",)
    agrees = _rises_with(column, rating)
    top = max(scale[1], 10) if is_named or agrees else scale[1]
    fitting = [s for s in scores if -1 <= s <= top and (not s * 2 % 1 or is_named or agrees)]
    if len(fitting) < len(scores) * (0.75 if is_named else 0.98):
        return False
    if max(scores) <= 1 and (not is_named or min(scores) < 1):
        return False
    if is_named or agrees:
        return True
    if is_measure or column.share(lambda value: value[0].isalpha() or value[-1].isalpha()):
        return False
    # Counts start at zero or crowd at one, and a code is the same in every row.
    crowded = len(scores) >= _ENOUGH and (scores.count(1) > len(scores) / 2 or len({*scores}) == 1)
    return min(scores) >= 1 and not crowded and not (len(scores) > 2 and counts_rows(scores))


def _rises_with(column: Column, rating: Column | None) -> bool:
    if rating is None:
        return False
    rows = zip(column.row_scores, rating.row_scores, strict=True)
    pairs = [(one, other) for one, other in rows if one and other and one > 0]
    if len(pairs) < _ENOUGH:
        return False
    try:
        correlation = statistics.correlation([p[0] for p in pairs], [p[1] for p in pairs])
    except statistics.StatisticsError:
        return False
    return correlation > max(0.3, 3 / len(pairs) ** 0.5)
