"""The settings that apply to whatever is being scored. They keep their values between pages."""

import streamlit as st

from reviewcore.rating.presets import PRESETS
from reviewcore.review import DEFAULT_BASE_RATE
from reviewcore.ui import formats

BASE_RATES = (0.01, 0.02, 0.05, 0.10, 0.15, 0.20, 0.30, 0.40, 0.50)
_AUTOMATIC = "automatic"


def base_rate_slider() -> float:
    return st.select_slider(
        "Expected share of fakes",
        BASE_RATES,
        DEFAULT_BASE_RATE,
        format_func=formats.percent,
        key="base_rate",
        persist_state="session",
        help="The base rate: how many reviews from this source you would expect to be fake before "
        "reading any. Raise it for a suspect seller, and lower it for verified buyers. Chances and "
        "verdicts follow at once.",
    )


def preset_picker() -> str | None:
    choice = st.selectbox(
        "Aspects to estimate",
        [_AUTOMATIC, *PRESETS],
        format_func=lambda name: PRESETS[name].label if name in PRESETS else "Automatic",
        key="preset",
        persist_state="session",
        help="Automatic takes a file's own aspects, or else the set that fits the text.\n\n"
        + "\n".join(f"- {label}: {', '.join(aspects)}" for label, aspects in PRESETS.values()),
    )
    return None if choice == _AUTOMATIC else choice
