"""Download buttons. A file is written only when it is asked for, and the page does not rerun."""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import IO, Any

import streamlit as st

from reviewcore.writing import Format, write_rows

#: Gives the rows to write: with plain cells only if its argument is true, or else nested.
Rows = Callable[[bool], Iterable[Mapping[str, Any]]]
Writer = Callable[[IO[bytes], Format], object]

_SHORT_LABELS: Mapping[Format, str] = {
    "csv": "CSV",
    "xlsx": "Excel",
    "jsonl": "JSON Lines",
    "parquet": "Parquet",
}
_KINDS: Mapping[Format, tuple[str, str]] = {
    "csv": ("Download CSV", "text/csv"),
    "xlsx": ("Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "jsonl": ("JSON Lines, with every detail", "application/jsonl"),
    "parquet": ("Parquet", "application/vnd.apache.parquet"),
}


def _contents(write: Writer, format: Format) -> bytes:
    stream = io.BytesIO()
    write(stream, format)
    return stream.getvalue()


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:80] or "reviews"


def _button(write: Writer, name: str, format: Format, label: str, key: str, **look: Any) -> None:
    stem = file_stem(name)
    contents, mime = partial(_contents, write, format), _KINDS[format][1]
    st.download_button(
        label, contents, f"{stem}.{format}", mime, f"{key}-{format}", on_click="ignore", **look
    )


def download_buttons(rows: Rows, name: str, *, key: str, help: str) -> None:
    """CSV in one click and the other formats in two. `rows` runs outside the page's thread."""

    def write(stream: IO[bytes], format: Format) -> None:
        write_rows(rows(format != "jsonl"), stream, format)

    first, *others = _KINDS
    _button(write, name, first, _KINDS[first][0], key, icon=":material/download:", help=help)
    with st.popover("Other formats"):
        for format in others:
            _button(write, name, format, _KINDS[format][0], key, type="tertiary")


def file_buttons(write: Writer, name: str, *, key: str) -> None:
    """Every format side by side, for whatever writes its own file."""
    with st.container(horizontal=True, gap="xsmall"):
        for format, label in _SHORT_LABELS.items():
            _button(write, name, format, label, key, icon=":material/download:")
