"""Chooses the column for each field of a review, by general rules on names and values.

A rule gives a column a score, and 0 rules it out. Fields choose in turn, surest first.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

from reviewcore.reading.columns import Column, is_email, is_typed
from reviewcore.reading.dates import OrderEvidence, readings
from reviewcore.reading.flags import keyword, parse_flag, parse_label, parse_verified
from reviewcore.reading.ratings import parse_number, parse_rating
from reviewcore.reading.vocabulary import text_likelihood, word_set

#: A column of these says what kind of writer each review had, not who.
_KINDS_OF_WRITER = word_set(
    """customer machine human ai bot llm unknown crowd_worker worker expert domain_expert employee
    insider owner staff guest user"""
)
_MOST = 0.6


def _text(column: Column) -> float:
    name = column.name
    is_plain = name.words[-1:] in (("text",), ("body",), ("content",))
    if not column.is_wordy:
        return 0.5 * (is_plain and name.only("review", "body"))
    if named := text_likelihood(name):
        if name.unknown and column.mean_words < 3 and not is_plain:
            return 0
        # Beside another text, comments are what others said about the review.
        if name.words[0].startswith("comment"):
            named -= 0.5 if len(name.words) == 1 else 1
        # Among columns named alike, the fuller one wins.
        filled = len(column.values) / (len(column.cells) or 1)
        return max(named - 2 * (not filled), 0.5) + min(column.mean_words * filled / 10, 0.9)
    # A survey's header is a whole question, whose words say little about the answers.
    unnamed = (
        name.within("person", "posted", "rating")
        or name.words in (("column",), ("response",), ("answer",))
        or len(name.unknown) >= 3
    )
    is_prose = column.mean_words >= 3.5 and column.variety > 0.2
    return 1 + min(column.mean_words / 100, 1) if unnamed and is_prose else 0


def _rating(column: Column) -> float:
    name = column.name
    if column.share(lambda v: (rating := parse_rating(v)) and rating[0] <= 100) < 0.5:
        return 0
    if name.words == ("column",):
        return float(_looks_like_stars(column))
    if len(name.unknown) >= 3 and not name.has("count"):
        # A survey's question: "How would you rate your visit?"
        return float(name.has("rating", "overall") and not name.is_quality) + name.has("overall")
    if not name.within(
        "rating", "overall", "review", "person", "thing", "seller", "remark", "body"
    ):
        return 0
    if not name.has("rating", "overall", "review"):
        return float(column.marked_share > _MOST)
    # "reviews" is a count, and "service rating" is an aspect.
    is_qualified = name.unknown and name.words[-2:] != ("rating", "value")
    if name.words[-1] == "reviews" or (is_qualified and not name.has("overall")):
        return 0
    is_average = any(score * 2 % 1 for score in column.scores)
    if name.has("thing", "seller") and is_average:
        return 0
    return (
        6
        + 2 * name.has("rating")
        + 2 * name.has("review", "person")
        + 2.5 * name.has("overall")
        - 3 * name.has("thing", "seller", "remark", "body")
        - 2 * bool(name.unknown)
        - is_average
        - 0.5 * ("score" in name.words)
    )


def _looks_like_stars(column: Column) -> bool:
    scores = column.scores
    in_range = all(score in (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5) for score in scores)
    return in_range and max(scores) > 2 and not counts_rows(scores)


def counts_rows(scores: Sequence[float]) -> bool:
    return (
        len(scores) > 1 and scores[0] <= 1 and all(s == scores[0] + n for n, s in enumerate(scores))
    )


def _date(column: Column) -> float:
    name = column.name
    named = name.has("date", "posted", "updated") or name.only("review")
    if name.has("reply", "occasion", "id", "count", "title", "link", "remark"):
        return 0
    if name.has("person", "thing") and not name.has("review"):
        return 0
    if column.share(lambda v: any(readings(v)) and (named or parse_number(v) is None)) < 0.5:
        return 0
    evidence = OrderEvidence().add(enumerate(column.values[:200]))
    score = 6 + 2 * named + 2 * name.has("posted") + 2.5 * name.has("review")
    score -= 2 * len(name.unknown) + 3 * name.has("body")
    return max(
        score - 5 * name.has("updated") - 2.5 * evidence.is_open - evidence.month_first / 2, 1
    )


def _unnamed_date(column: Column) -> float:
    return float(column.share(lambda v: any(readings(v)) and parse_number(v) is None) > _MOST)


def _reviewer(column: Column) -> float:
    name = column.name
    if not name.has("person") or not name.within(
        "person", "id", "name", "title", "review", "posted", "body"
    ):
        return 0
    if {keyword(value) for value in column.values[:200]} <= _KINDS_OF_WRITER:
        return 0
    if name.unknown and not name.has("id", "name"):
        return 0
    if not name.has("id") and (column.mean_words > 6 or column.share(is_email) > 0.5):
        return 0
    # The "author" of a book is not its reviewer, so any other word for a person comes first.
    is_author = "author" in name.words or name.has("body")
    return 6 + 4 * name.has("id") + name.has("name") - 1.5 * len(name.unknown) - is_author / 2


def _product(column: Column) -> float:
    name = column.name
    is_branch = name.words[-2:] in (("location", "name"), ("location", "id"))
    if is_branch and not name.has("person"):
        return 2 + name.has("name")
    if not name.has("thing", "code", "seller"):
        return 0
    if not name.within("thing", "code", "seller", "name", "title", "id", "review"):
        return 0
    is_name = name.has("name", "title")
    is_id = name.has("id", "code")
    if not is_name and not is_id and (name.unknown or _holds_small_numbers(column)):
        return 0
    kind = 3 - ("handle" in name.words or "slug" in name.words) / 2 if is_name else 2 * (not is_id)
    return max(5 + 4 * name.has("thing", "code") + kind - 2 * len(name.unknown), 0.5)


def _holds_small_numbers(column: Column) -> bool:
    return column.share(lambda value: 0 < (parse_number(value) or 0) <= 5) == 1


def _title(column: Column) -> float:
    name = column.name
    if not name.has("title") or not name.within("title", "review", "body") or not column.is_wordy:
        return 0
    if name.unknown and not name.has("review"):
        return 0
    return 5 + 2 * name.has("review") - ("summary" in name.words) - len(name.unknown)


def _brand(column: Column) -> float:
    name = column.name
    if not (name.has("brand") and name.only("brand", "name", "thing", "id")):
        return 0
    return 5 + ("brand" in name.words) - 2 * name.has("id")


def _verified(column: Column) -> float:
    if column.name.has("email", "phone", "date"):
        return 0
    if column.name.has("verified"):
        return 5.0 * (column.share(lambda value: parse_verified(value) is not None) > _MOST)
    is_badge = column.share(lambda value: parse_verified(value) and parse_flag(value) is None)
    return float(is_badge > 0.3)


def _label(column: Column) -> float:
    name = column.name
    if name.has("count") and name.words != ("column",):
        return 0
    if column.share(parse_label) > _MOST:
        both = {parse_label(value) for value in column.values} >= {"fake", "genuine"}
        return 5 if name.has("label", "fake", "genuine") else float(both)
    if name.has("fake", "genuine") and column.share(lambda v: parse_flag(v) is not None) > _MOST:
        # A feed's spam flag that is never set is a default, not a judgement.
        return 3.0 * ("spam" not in name.words or column.share(parse_flag) > 0)
    return 0


def _id(column: Column) -> float:
    name = column.name
    if name.has("id") and name.within("id", "review", "body", "remark"):
        own = name.has("review", "body", "remark")
        if (own or column.variety >= 0.5) and name.unknown in ((), ("unique",)):
            return 3 + 2 * own + 4 * column.variety
    is_path = name.only("name") and column.share(lambda v: "/reviews/" in v) > _MOST
    return float(is_path)


_RULES: Mapping[str, Callable[[Column], float]] = {
    "text": _text,
    "rating": _rating,
    "id": _id,
    "date": lambda c: _unnamed_date(c) if c.name.words == ("column",) else _date(c),
    "reviewer": _reviewer,
    "product": _product,
    "title": _title,
    "brand": _brand,
    "verified": _verified,
    "label": _label,
}


def choose_fields(columns: Sequence[Column], settled: Collection[str]) -> dict[str, list[Column]]:
    """The columns for the fields that are not settled yet. Only the text can have several."""
    chosen: dict[str, list[Column]] = {}
    free = [column for column in columns if not column.is_contact]
    for field, rule in _RULES.items():
        if field in settled:
            continue
        candidates = free if field == "text" else [column for column in free if column.values]
        # Ties go by name rather than by place, so that reordering the columns changes nothing.
        ranked = [(rule(c), -len(c.name.words), c.header.lower(), c) for c in candidates]
        score, *_, best = max(ranked, key=lambda entry: entry[:3], default=(0, 0, "", None))
        picked = [best] if best and score > 0 else []
        if field == "text" and (score < 8 or not picked[0].values):
            picked = _pros_and_cons(free) or picked or _lone_wordy_column(free)
        if picked:
            chosen[field] = picked
            free = [column for column in free if all(column is not one for one in picked)]
    _settle_bare_names(chosen, free, settled)
    if "title" in chosen and "text" in chosen:
        text, title = chosen["text"][0], chosen["title"][0]
        is_loosely_named = (text.name.words, title.name.words) == (("review",), ("summary",))
        if is_loosely_named and title.mean_words > 3 * text.mean_words > 0:
            chosen["text"], chosen["title"] = [title], [text]
    return chosen


def _pros_and_cons(columns: Sequence[Column]) -> list[Column]:
    def side(concept: str) -> list[Column]:
        return [
            column
            for column in columns
            if (column.name.has(concept) or (concept == "pro" and "like" in column.name.words))
            and not column.name.has("count", "reply", "rating")
            and column.is_wordy
        ][:1]

    pair = side("pro") + side("con")
    return pair if len(pair) == 2 and any(column.values for column in pair) else []


def _lone_wordy_column(columns: Sequence[Column]) -> list[Column]:
    """In a file without a header, the only words can only be the reviews, however short."""
    wordy = [column for column in columns if column.values and column.is_wordy]
    return wordy if len(wordy) == 1 and wordy[0].name.words == ("column",) else []


def _settle_bare_names(
    chosen: dict[str, list[Column]], free: Sequence[Column], settled: Collection[str]
) -> None:
    """A bare "name" or "title" belongs to the product where it repeats from row to row."""

    def lacks(field: str) -> bool:
        return field not in chosen and field not in settled

    def repeats(column: Column) -> bool:
        return len(column.values) >= 3 and len(set(column.values)) <= 1 + len(column.values) / 10

    def product_is_nameless() -> bool:
        return lacks("product") or any(c.name.has("id", "code") for c in chosen.get("product", []))

    for title in chosen.get("title", []):
        if title.name.words == ("title",) and repeats(title) and lacks("product"):
            chosen["product"] = chosen.pop("title")
    for column in free:
        words = column.name.words
        is_second_title = words == ("title",) and "title" in chosen
        is_slug = words in (("handle",), ("slug",)) and not lacks("reviewer")
        if column.values and (is_second_title or is_slug) and product_is_nameless():
            chosen["product"] = [column]
            continue
        if not (column.name.only("name", "review") and column.name.has("name") and column.values):
            continue
        if column.share(is_typed) > _MOST:
            continue
        if lacks("reviewer") and not (repeats(column) and product_is_nameless()):
            chosen["reviewer"] = [column]
        elif words == ("name",) and product_is_nameless() and _names_products(column, chosen):
            chosen["product"] = [column]


def _names_products(column: Column, chosen: Mapping[str, list[Column]]) -> bool:
    """Whether the names go with the products' ids rather than with the reviewers' ids."""

    def follows(field: str) -> bool:
        ids = chosen[field][0].cells
        return len(set(zip(ids, column.cells, strict=True))) == len(set(ids))

    if "product" in chosen:
        return follows("product") and (column.variety < 1 or not _is_bare_id(chosen))
    return not (_is_bare_id(chosen) and follows("reviewer") and column.variety > 0.5)


def _is_bare_id(chosen: Mapping[str, list[Column]]) -> bool:
    return any(column.name.has("id") for column in chosen.get("reviewer", []))
