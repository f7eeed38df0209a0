"""The review card, and its parts for pages that lay them out in another way."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from reviewcore.review import Analysis, Review
from reviewcore.ui import formats
from reviewcore.ui.aspects import aspect_chart
from reviewcore.ui.complaints.cards import complaint_list
from reviewcore.ui.escaping import fill, join, show
from reviewcore.ui.highlights import highlighted_text
from reviewcore.ui.measured import recall_at_length
from reviewcore.ui.verdicts import HELP, verdict_badge, verdict_banner

#: Under this many words, a card warns that the text can show little.
SHORT_TEXT_WORDS = 40
#: A rating this far from the text's, as a share of the scale, is pointed out: 1.5 stars of 1 to 5.
MISMATCH = 0.375


class Neighbour(NamedTuple):
    analysis: Analysis
    similarity: float
    #: What the neighbour's Open button does. Without it there is no button.
    open: Callable[[], None] | None = None


def _facts(review: Review) -> list[str]:
    facts = [
        review.product,
        review.reviewer and f"by {review.reviewer}",
        review.date and formats.day(review.date),
        "verified purchase" if review.verified else None,
    ]
    return [fact for fact in facts if fact]


def review_heading(review: Review) -> None:
    """The title, product, reviewer and date, where the review has any."""
    if facts := _facts(review):
        facts.append(f"review {review.id}")
    if review.title or facts:
        show(
            '<div class="rc-title">{title}</div><div class="rc-quiet">{facts}</div>',
            title=review.title or "",
            facts=join(facts, " · "),
        )


def reasons(analysis: Analysis) -> None:
    if analysis.deception is None:
        return
    if analysis.reasons:
        st.markdown("#### Why", anchors=False)
        items = [fill("<li>{reason}</li>", reason=reason) for reason in analysis.reasons]
        show('<ul class="rc-list">{items}</ul>', items=join(items))
    if (words := len(analysis.review.text.split())) < SHORT_TEXT_WORDS:
        st.caption(
            f":material/info: {words} words can show little either way. {recall_at_length(words)} "
            "Give more weight to who wrote this, when, and what else they wrote."
        )


def chances(analysis: Analysis) -> None:
    with st.container(horizontal=True):
        st.metric("Chance of a fake", formats.chance(analysis.deception), help=HELP["deception"])
        st.metric(
            "Machine wording",
            formats.chance(analysis.machine_written),
            help=HELP["machine_written"],
        )


def stars(analysis: Analysis) -> None:
    """The given rating beside the predicted ones."""
    given, scale, read = analysis.review.rating, analysis.review.rating_scale, analysis.text_rating
    with st.container(horizontal=True):
        st.metric("Given", formats.rating(given, scale), help=HELP["rating"])
        st.metric(
            "Predicted",
            formats.rating(analysis.predicted_rating, scale),
            help=HELP["predicted_rating"],
        )
        st.metric("Text alone", formats.rating(read, scale), help=HELP["text_rating"])
    if given is None or read is None or abs(given - read) < MISMATCH * (scale[1] - scale[0]):
        return
    tone = "harsher" if read < given else "warmer"
    st.caption(f":material/compare_arrows: The text reads much {tone} than the rating given.")


def neighbour_list(neighbours: Sequence[Neighbour], *, among: str, key: str) -> None:
    """`among` says where the neighbours come from, as in "Closest in topic and tone among ..."."""
    st.markdown("#### Similar reviews", anchors=False)
    if not neighbours:
        st.caption("This text could not be compared with other reviews.")
        return
    show('<div class="rc-quiet">Closest in topic and tone among {among}.</div>', among=among)
    for place, (analysis, similarity, open_review) in enumerate(neighbours):
        review = analysis.review
        facts = _facts(review)
        if review.rating is not None:
            facts.insert(0, f"★ {formats.rating(review.rating, review.rating_scale)}")
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show(
                '<div class="rc-neighbour"><b title="{tooltip}">{similarity:.2f}</b><div>'
                '<div dir="auto">{text}</div>{badge} <span class="rc-quiet">{facts}</span>'
                "</div></div>",
                tooltip=HELP["similarity"],
                similarity=similarity,
                text=formats.excerpt(review.text, 240),
                badge=verdict_badge(analysis.verdict),
                facts=join(facts, " · "),
            )
            if open_review:
                st.button("Open", key=f"{key}-open-{place}", on_click=open_review)


def review_card(analysis: Analysis, *, key: str) -> None:
    """Everything about one review but its neighbours. `key` sets it apart from other cards."""
    review = analysis.review
    review_heading(review)
    evidence, numbers = st.columns([3, 2], gap="large")
    with evidence:
        verdict_banner(analysis)
        highlighted_text(review.text, analysis.sentences)
        complaint_list(analysis)
        reasons(analysis)
    with numbers:
        chances(analysis)
        st.markdown("#### Rating", anchors=False)
        stars(analysis)
        if analysis.aspects:
            st.markdown(
                "#### Aspects",
                anchors=False,
                help="Where the reviewer gave no score, it is estimated. The line through an "
                "estimate is the range that should hold the true score 8 times in 10.",
            )
            aspect_chart(analysis.aspects, review.rating_scale, key=f"{key}-aspects")
