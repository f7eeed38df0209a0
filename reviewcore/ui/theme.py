"""The look that every page and chart shares.

Orange means fake and blue means genuine. The pair comes from Okabe and Ito's palette for
colour-blind readers, and a shape or a word always says the same as the colour.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

if TYPE_CHECKING:
    import plotly.graph_objects as go

ORANGE, BLUE, AMBER, PURPLE, GREY = "#d55e00", "#2f8fd0", "#c99400", "#a66bbe", "#8a8a8a"
GRID = "rgba(138, 138, 138, 0.22)"

_HERE = Path(__file__).parent
_ICON = (_HERE / "icon.svg").read_text(encoding="utf-8")
_LOGO = (_HERE / "logo.svg").read_text(encoding="utf-8")
COLOURS = (
    f":root {{ --rc-orange: {ORANGE}; --rc-blue: {BLUE}; --rc-amber: {AMBER}; "
    f"--rc-purple: {PURPLE}; --rc-grey: {GREY}; --rc-line: {GRID}; }}\n"
)
_SHEETS = (_HERE / "style.css", _HERE / "complaints" / "complaints.css")
_STYLE = f"<style>{COLOURS}{''.join(s.read_text(encoding='utf-8') for s in _SHEETS)}</style>"


def apply() -> None:
    # An icon of our own: Streamlit fetches a Material one for the browser's tab from Google.
    st.set_page_config(
        page_title="reviewcore", page_icon=_ICON, layout="wide", initial_sidebar_state=230
    )
    st.logo(_LOGO, icon_image=_ICON, size="large")
    st.html(_STYLE)


def show_chart(
    figure: go.Figure,
    *,
    height: int,
    key: str,
    alt: str,
    on_click: Callable[[], None] | None = None,
) -> None:
    """A chart without Plotly's chrome. Streamlit colours its text for the light or dark theme."""
    figure.update_layout(
        height=height,
        margin={"l": 0, "r": 0, "t": 28, "b": 0},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        dragmode=False,
        xaxis={"gridcolor": GRID, "zeroline": False},
        yaxis={"gridcolor": GRID, "zeroline": False},
    )
    st.plotly_chart(
        figure,
        key=key,
        alt=alt,
        config={"displayModeBar": False},
        on_select=on_click or "ignore",
        selection_mode="points",
    )
