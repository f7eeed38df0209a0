"""The one way that users' text reaches a page, where it must stay text.

Streamlit reads Markdown in `st.write`, labels, captions and alerts, and Plotly reads HTML.
"""

import html
import re

import streamlit as st
from markupsafe import Markup, escape

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, e-mail addresses and :emoji: are found after backslashes are resolved.
_AUTOMATIC = re.compile(r"(?i):(?=\S)|@|\bwww(?=\.)")
_WORD_JOINER = "\u2060"


def show(template: str, /, **values: object) -> None:
    """Shows our own HTML `template` with `values` filled in as text. `fill` nests templates."""
    st.html(str(fill(template, **values)))


def fill(template: str, /, **values: object) -> Markup:
    return Markup(template).format(**values)


def join(parts: list[Markup] | list[str], separator: str = "") -> Markup:
    return escape(separator).join(parts)


def as_markdown(text: str) -> str:
    """One line that Markdown shows as written: for labels, options, captions and alerts."""
    unlinked = _AUTOMATIC.sub(rf"\g<0>{_WORD_JOINER}", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", unlinked)


def as_chart_label(text: str) -> str:
    return html.escape(text, quote=False)
