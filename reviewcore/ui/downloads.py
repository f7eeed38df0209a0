"""Download buttons. A file is written only when it is asked for, and the page does not rerun."""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from reviewcore.writing import Format, write_rows

#: Gives the rows to write: with plain cells only if its argument is true, or else nested.
Rows = Callable[[bool], Iterable[Mapping[str, Any]]]

_KINDS: Mapping[Format, tuple[str, str]] = {
    "csv": ("Download CSV", "text/csv"),
    "xlsx": ("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "jsonl": ("JSON Lines, with each sentence's score", "application/jsonl"),
    "parquet": ("Parquet", "application/vnd.apache.parquet"),
}


def _contents(rows: Rows, format: Format) -> bytes:
    stream = io.BytesIO()
    write_rows(rows(format != "jsonl"), stream, format)
    return stream.getvalue()


def download_buttons(rows: Rows, name: str, *, key: str, help: str) -> None:
    """CSV in one click and the other formats in two. `rows` runs outside the page's thread."""
    stem = re.sub(r"\W+", "-", name).strip("-")[:80]

    def button(format: Format, **look: Any) -> None:
        label, mime = _KINDS[format]
        contents = partial(_contents, rows, format)
        st.download_button(
            label, contents, f"{stem}.{format}", mime, f"{key}-{format}", on_click="ignore", **look
        )

    first, *others = _KINDS
    button(first, icon=":material/download:", help=help)
    with st.popover("Other formats"):
        for format in others:
            button(format, type="tertiary")
