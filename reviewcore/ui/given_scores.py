"""Pasted text has no stars of its own, so the user may add what its reviewer gave."""

from dataclasses import replace

import streamlit as st

from reviewcore.rating.presets import PRESETS
from reviewcore.review import STARS, Analysis, Review
from reviewcore.ui import formats

_OVERALL = "given-overall"
#: The preset whose aspects were last offered.
_OFFERED = "given-preset"


def _key(aspect: str) -> str:
    return f"given-aspect-{aspect}"


def with_given_scores(review: Review, preset: str | None) -> tuple[Review, str | None]:
    """The review with the user's scores, and the preset under which to rate it.

    Left to itself, the analyzer would take one given aspect for the review's whole set.
    """
    state = st.session_state
    offered = preset or state.get(_OFFERED)
    names = PRESETS[offered].aspects if offered else ()
    aspects = {name: float(score) for name in names if (score := state.get(_key(name)))}
    scored = replace(review, rating=state.get(_OVERALL), aspects=aspects)
    return scored, offered if aspects else preset


def given_scores_popover(analysis: Analysis) -> None:
    fitting = (name for name, p in PRESETS.items() if set(p.aspects) == set(analysis.aspects))
    offered = st.session_state[_OFFERED] = next(fitting, None)
    scores = range(int(STARS[0]), int(STARS[1]) + 1)
    with st.popover("Add the reviewer's scores", icon=":material/star:", key="given-scores"):
        st.segmented_control("Overall", scores, key=_OVERALL, persist_state="session")
        for name in PRESETS[offered].aspects if offered else ():
            label = formats.heading(name)
            st.segmented_control(label, scores, key=_key(name), persist_state="session")


def forget_given_scores() -> None:
    names = {name for preset in PRESETS.values() for name in preset.aspects}
    st.session_state.update(dict.fromkeys([_OVERALL, *map(_key, names)]))
