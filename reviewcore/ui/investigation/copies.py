"""Copies side by side, with their differences marked."""

from collections.abc import Mapping

import streamlit as st

from reviewcore.forensics.copies import Kind
from reviewcore.forensics.differences import differences
from reviewcore.review import Review
from reviewcore.ui import entries, formats
from reviewcore.ui.escaping import fill, join, show
from reviewcore.ui.highlights import marked
from reviewcore.ui.investigation.lists import badges, facts_of, option_names, total_of
from reviewcore.workspace import Collection, Item

KINDS: Mapping[Kind, str] = {
    "exact": "exact copy",
    "edit": "light edit",
    "paraphrase": "paraphrase",
}
OFFERED = 50
_SHOWN_CHARACTERS = 6000


def _shown(review: Review) -> str:
    cut = len(review.text) > _SHOWN_CHARACTERS
    return review.text[:_SHOWN_CHARACTERS] + "…" * cut


def side_by_side(first: Item, second: Item) -> None:
    texts = _shown(first.review), _shown(second.review)
    spans = differences(*texts)
    halves = [
        fill(
            '<div><b>{name}</b> {badges}<div class="rc-quiet">{facts}</div>'
            '<div class="rc-text" dir="auto">{text}</div></div>',
            name=formats.heading(entries.name_of(item)),
            badges=badges(item),
            facts=facts_of(item.review),
            text=marked(text, own, '<mark class="rc-differs">{words}</mark>'),
        )
        for item, text, own in zip((first, second), texts, spans, strict=True)
    ]
    note = "Marked words differ. The rest is shared." if any(spans) else "The words are the same."
    show(
        '<div class="rc-pair">{halves}</div><div class="rc-quiet">{note}</div>',
        halves=join(halves),
        note=note,
    )


def copy_comparison(collection: Collection, item: Item, *, key: str) -> bool:
    """The review beside whichever of its copies is chosen. False if it has none."""
    found = collection.evidence.copies(item.number, OFFERED)
    copies = {copy.item.number: copy for copy in found.items}
    if not copies:
        return False

    names = option_names([copy.item for copy in found.items])

    def label(number: int) -> str:
        _, kind, original = copies[number]
        return f"{names[number]} · {KINDS[kind]}" + ", and may be the original" * original

    among = total_of(found, "similar text")
    chosen = st.selectbox(
        f"Compare with ({among})", list(copies), format_func=label, key=f"{key}-{item.number}"
    )
    side_by_side(item, copies[chosen].item)
    return True
