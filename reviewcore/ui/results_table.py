"""The table of scored reviews: filter it, sort it, and click a row to open the review."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.column_config import DateColumn, NumberColumn, ProgressColumn, TextColumn

from reviewcore.review import Analysis, Complaint, Policy
from reviewcore.ui import formats, theme
from reviewcore.ui.complaints.excerpts import label_of
from reviewcore.ui.verdicts import HELP, VERDICTS

#: More rows than this would make every click wait for the table to reach the browser.
PAGE_ROWS = 1000

#: Label -> column and whether it ascends.
ORDERS = {
    "Most suspicious first": ("evidence", False),
    "Least suspicious first": ("evidence", True),
    "Most machine-like first": ("machine_evidence", False),
    "Serious complaints first": ("gravity", False),
    "Rating furthest from text": ("mismatch", False),
    "Lowest rating first": ("rating", True),
    "Highest rating first": ("rating", False),
    "Newest first": ("date", False),
    "In the order given": ("row", True),
}
_SEARCHED = ("full_text", "title", "product", "reviewer", "id", "complaints")
_NUMBERS = ("evidence", "machine_evidence", "rating", "predicted_rating", "text_rating")

_COLUMNS: Mapping[str, Any] = {
    "label": TextColumn("Verdict", width=140, help="Advice to a person. Nothing is removed."),
    "deception": ProgressColumn(
        "Chance of a fake",
        width=125,
        format="%.0f%%",
        min_value=0,
        max_value=100,
        color=theme.ORANGE,
        help=HELP["deception"],
    ),
    "text": TextColumn("Review", width=360),
    "complaints": TextColumn("Complaints", width=150),
    "rating": NumberColumn("Given", width=60, format="%g", help=HELP["rating"]),
    "predicted_rating": NumberColumn(
        "Predicted", width=78, format="%.1f", help=HELP["predicted_rating"]
    ),
    "product": TextColumn("Product", width=150),
    "reviewer": TextColumn("Reviewer", width=130),
    "date": DateColumn("Date", format="D MMM YYYY"),
    "machine_written": NumberColumn(
        "Machine wording", format="%.0f%%", help=HELP["machine_written"]
    ),
    "id": TextColumn("Id"),
}


def _complaints(found: Sequence[Complaint]) -> str:
    labels = dict.fromkeys(label_of(complaint.category) for complaint in found)
    return "Serious: " * found[0].serious + "; ".join(labels)


def review_frame(analyses: Sequence[Analysis]) -> pd.DataFrame:
    """What the table needs, apart from what depends on the base rate."""
    frame = pd.DataFrame(
        {
            "row": row,
            "id": a.id,
            "full_text": a.review.text,
            "title": a.review.title,
            "product": a.review.product,
            "reviewer": a.review.reviewer,
            "date": a.review.date,
            "rating": a.review.rating,
            "predicted_rating": a.predicted_rating,
            "text_rating": a.text_rating,
            "evidence": a.scores.evidence,
            "machine_evidence": a.scores.machine_evidence,
            "complaints": _complaints(a.complaints) if a.complaints else None,
            "gravity": 1 + a.complaints[0].serious if a.complaints else None,
        }
        for row, a in enumerate(analyses)
    ).astype(dict.fromkeys(_NUMBERS, float) | dict.fromkeys(_SEARCHED, "string"))
    return frame.assign(mismatch=(frame["rating"] - frame["text_rating"]).abs())


def with_verdicts(frame: pd.DataFrame, policy: Policy) -> pd.DataFrame:
    verdicts = frame["evidence"].map(policy.verdict, na_action="ignore")
    return frame.assign(verdict=verdicts.astype("string").fillna("not_assessed"))


def _chosen_rows(frame: pd.DataFrame, key: str) -> pd.DataFrame:
    orders = [name for name, (column, _) in ORDERS.items() if frame[column].notna().any()]
    kept: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
    search, verdict, order = st.columns([2, 1, 1])
    words = search.text_input(
        "Search",
        placeholder="Search text, product or reviewer",
        icon=":material/search:",
        key=f"{key}-search",
        **kept,
    ).strip()
    only = verdict.selectbox(
        "Verdict",
        ["all", *VERDICTS],
        format_func=lambda name: VERDICTS[name].label if name in VERDICTS else "All verdicts",
        key=f"{key}-verdict",
        **kept,
    )
    column, ascending = ORDERS[order.selectbox("Order", orders, key=f"{key}-order", **kept)]
    if only != "all":
        frame = frame[frame["verdict"] == only]
    if words:
        found = [frame[c].str.contains(words, case=False, regex=False, na=False) for c in _SEARCHED]
        frame = frame[pd.concat(found, axis="columns").any(axis="columns")]
    return frame.sort_values(column, ascending=ascending, kind="stable")


def _as_shown(rows: pd.DataFrame, policy: Policy) -> pd.DataFrame:
    def percent(evidence: str) -> pd.Series:
        # Like every probability on a page, these are never rounded up to certainty.
        chances = rows[evidence].map(policy.probability, na_action="ignore").astype(float)
        return (100 * chances).clip(upper=99.4)

    return rows.assign(
        label=rows["verdict"].map({name: words.label for name, words in VERDICTS.items()}),
        deception=percent("evidence"),
        machine_written=percent("machine_evidence"),
        text=rows["full_text"].map(formats.excerpt),
    )


def results_table(frame: pd.DataFrame, policy: Policy, *, key: str) -> int | None:
    """Returns the row that is open, which `open_row` also sets. None if the filters leave none."""
    state = st.session_state
    chosen = _chosen_rows(frame, key)
    if chosen.empty:
        st.info("No review matches. Clear the search, or choose another verdict.")
        return None

    pages = math.ceil(len(chosen) / PAGE_ROWS)
    with st.container(horizontal=True, vertical_alignment="center"):
        note = (
            f"{len(chosen):,} of {formats.count(len(frame), 'review')}. Click one to open it below."
        )
        if pages > 1:
            note += " A column's heading sorts this page, and the order above sorts them all."
        st.caption(note, width="stretch")
        # Other rows, or another order, start again from the first page.
        listing = hash(chosen["row"].to_numpy().tobytes())
        page = st.pagination(pages, key=f"{key}-page-{listing}") if pages > 1 else 1
    shown = chosen.iloc[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    rows: list[int] = shown["row"].tolist()

    # A selection is a position, so other rows or another order make another table.
    table_key = f"{key}-table-{listing}-{page}"
    if state.get(f"{key}-listed", table_key) != table_key and state.get(f"{key}-open") not in rows:
        state[f"{key}-open"] = None
    state[f"{key}-listed"] = table_key
    opened: int = rows[0] if state.get(f"{key}-open") is None else state[f"{key}-open"]
    state[table_key] = {"selection": {"rows": [rows.index(opened)] if opened in rows else []}}

    def follow_click() -> None:
        selection = state[table_key]["selection"]
        if positions := [cell[0] for cell in selection["cells"]] or selection["rows"]:
            open_row(key, rows[positions[0]])

    absent = {name for name in _COLUMNS if name in frame and frame[name].isna().all()}
    st.dataframe(
        _as_shown(shown, policy)[[name for name in _COLUMNS if name not in absent]],
        column_config=_COLUMNS,
        hide_index=True,
        height=min(len(rows), 7) * 33 + 35,
        row_height=33,
        placeholder=formats.MISSING,
        key=table_key,
        on_select=follow_click,
        selection_mode=["single-row", "single-cell"],
        alt="Scored reviews",
    )
    return opened


def open_row(key: str, row: int) -> None:
    st.session_state[f"{key}-open"] = row
