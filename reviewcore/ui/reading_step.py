"""Between an upload and its reviews: what was understood, corrections, and open questions."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st

from reviewcore.reading import (
    FIELDS,
    ColumnError,
    Layout,
    Problems,
    Question,
    ReadOptions,
    ReviewFile,
    open_reviews,
)
from reviewcore.reading.options import JOINER
from reviewcore.review import InputError, Review
from reviewcore.ui import formats
from reviewcore.ui.escaping import as_markdown

_FIELD_NAMES = {"verified": "Verified purchase", "label": "Known fake or genuine"}
_DATE_ORDERS = {"day-first": "Day first (31/12/2025)", "month-first": "Month first (12/31/2025)"}


@dataclass
class Upload:
    """An uploaded file and how it is being read. Keep it in `st.session_state`."""

    name: str
    data: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    #: The outcome of reading with `options`. Neither is set until `read` has run.
    file: ReviewFile | None = None
    error: str | None = None
    #: From the last reading that got that far, so that a wrong correction can be corrected.
    layout: Layout | None = None
    preview: list[Review] = field(default_factory=list)
    #: New for each reading, so that each gets fresh widgets.
    token: str = ""

    def correct(self, options: ReadOptions) -> None:
        self.options, self.file, self.error = options, None, None

    def read(self) -> None:
        self.token, self.preview = secrets.token_hex(6), []
        try:
            file = open_reviews(self.data, self.options, name=self.name)
            self.preview, self.layout, self.file = file.preview(5), file.layout, file
        except ColumnError as error:
            self.error = f"No column of review text was found in {self.name}. Choose it below."
            self.layout = Layout("", error.columns, {})
        except InputError as error:
            self.error = str(error)


def _ask(upload: Upload, question: Question, key: str) -> None:
    with st.container(border=True):
        st.markdown(f":material/help: **One question first.** {as_markdown(question.text)}")
        with st.container(horizontal=True):
            for number, choice in enumerate(question.choices):
                st.button(
                    as_markdown(_DATE_ORDERS.get(choice, choice)),
                    key=f"{key}-answer-{number}",
                    on_click=upload.correct,
                    args=(upload.options.answer(question.option, choice),),
                )


def _understood(layout: Layout) -> str:
    if "text" not in layout.fields:
        return "Choose the columns"
    parts = [f"text from “{layout.fields['text']}”"]
    if "rating" in layout.fields:
        parts.append(f"ratings {layout.scale[0]:g} to {layout.scale[1]:g}")
    parts += [f"{name}s" for name in ("reviewer", "product", "date") if name in layout.fields]
    if layout.aspects:
        parts.append(formats.count(len(layout.aspects), "aspect"))
    sheet = f", sheet “{layout.sheet}”" if len(layout.sheets) > 1 else ""
    contacts = " Contact details are left out." if layout.contacts else ""
    return f"Read as {layout.format}{sheet}: {', '.join(parts)}.{contacts} Check or correct"


def _preview(reviews: list[Review]) -> None:
    rows = [
        {formats.heading(name): getattr(review, name) for name in FIELDS}
        | {"Text": formats.excerpt(review.text)}
        | {f"{name} (aspect)": score for name, score in review.aspects.items()}
        for review in reviews
    ]
    st.dataframe(
        pd.DataFrame(rows).dropna(axis="columns", how="all"),
        column_config={"Text": st.column_config.TextColumn(width=360)},
        hide_index=True,
        placeholder=formats.MISSING,
        alt="The first reviews, as they were read",
    )


def _corrections(upload: Upload, layout: Layout, key: str) -> None:
    """A form that shows the layout. Only what the user changes in it overrides the reader."""
    columns = list(layout.columns)
    text = layout.fields.get("text", "")
    found: dict[str, Any] = {name: layout.fields.get(name) for name in FIELDS} | {
        "text": [text] if text in columns else [c for c in text.split(JOINER) if c in columns],
        "aspects": list(dict.fromkeys(layout.aspects.values())),
        "scale": f"{layout.scale[0]:g}-{layout.scale[1]:g}",
        "date_order": layout.date_order,
        "sheet": layout.sheet,
        "keep_contacts": upload.options.keep_contacts,
        "html": layout.html,
    }

    def apply() -> None:
        now = {name: st.session_state.get(f"{key}-{name}", was) for name, was in found.items()}
        changed = {name: value for name, value in now.items() if value != found[name]}
        if "text" in changed:
            changed["text"] = JOINER.join(changed["text"])
        fields = {name: changed.pop(name) for name in FIELDS if name in changed}
        try:
            if not now["text"]:
                raise InputError("Choose the column that holds the reviews' text.")
            if "sheet" in changed:
                # Another sheet has other columns.
                upload.correct(ReadOptions(sheet=changed["sheet"]))
            else:
                merged = {**upload.options.columns, **fields}
                upload.correct(replace(upload.options, columns=merged, **changed))
        except InputError as error:
            st.session_state[f"{key}-refusal"] = str(error)

    # Until there is a text column, the reader has not said what it makes of the others.
    unset = "(none)" if text else "Automatic"

    def pick(label: str, name: str, choices: Mapping[str, str], nothing: str = unset) -> None:
        shown: dict[str | None, str] = {None: nothing}
        shown.update(choices.items())
        shown.setdefault(found[name], found[name])
        index = list(shown).index(found[name])
        st.selectbox(label, list(shown), index, shown.__getitem__, key=f"{key}-{name}")

    with st.form(f"{key}-form", border=False):
        left, right = st.columns(2)
        left.multiselect(
            "Text",
            columns,
            found["text"],
            key=f"{key}-text",
            help="Several columns are joined, in this order.",
        )
        right.multiselect(
            "Aspect scores",
            list(dict.fromkeys(columns + found["aspects"])),
            found["aspects"],
            key=f"{key}-aspects",
            placeholder=unset,
        )
        with st.grid(4):
            for name in FIELDS:
                if name != "text":
                    pick(
                        _FIELD_NAMES.get(name, formats.heading(name)), name, {c: c for c in columns}
                    )
            st.text_input("Rating scale", found["scale"], key=f"{key}-scale", help="As in 1-10.")
            pick("Order of dates", "date_order", _DATE_ORDERS, "Automatic")
            if len(layout.sheets) > 1:
                pick("Sheet", "sheet", {sheet: sheet for sheet in layout.sheets}, "Automatic")
        st.checkbox(
            "The text is stored as HTML",
            found["html"],
            key=f"{key}-html",
            help="Tags are then removed, and codes such as `&amp;` become characters.",
        )
        if layout.contacts or found["keep_contacts"]:
            names = as_markdown(", ".join(layout.contacts))
            st.checkbox(
                "Keep contact details" + (f" ({names})" if names else ""),
                found["keep_contacts"],
                key=f"{key}-keep_contacts",
                help="They are left out of results and downloads unless you keep them.",
            )
        if refusal := st.session_state.pop(f"{key}-refusal", None):
            st.error(as_markdown(refusal))
        with st.container(horizontal=True):
            st.form_submit_button("Read again", type="primary", on_click=apply)
            if upload.options != ReadOptions():
                st.form_submit_button(
                    "Undo my changes", on_click=upload.correct, args=(ReadOptions(),)
                )


def reading_step(upload: Upload, *, key: str) -> ReviewFile | None:
    """Returns the file once it can be read. It is the same object until a correction changes it.

    If reading it raises `OpenQuestionError` later on, rerun the page and this will ask.
    """
    if upload.file is None and upload.error is None:
        with st.spinner("Looking at the file"):
            upload.read()
    widgets = f"{key}-{upload.token}"
    questions = upload.file.questions if upload.file else ()
    if upload.error:
        st.error(as_markdown(upload.error), icon=":material/error:")
    if questions:
        _ask(upload, questions[0], widgets)
    if upload.layout:
        with st.expander(
            as_markdown(_understood(upload.layout)),
            expanded=upload.error is not None,
            icon=":material/table_view:",
        ):
            if upload.preview:
                _preview(upload.preview)
            _corrections(upload, upload.layout, widgets)
    return None if questions else upload.file


def problem_report(problems: Problems) -> None:
    """The rows that were left out or lack something. Call it once the whole file has been read."""
    if not problems.total:
        return
    parts = [
        f"{formats.count(number, 'row')} {fate}"
        for number, fate in ((problems.refused, "left out"), (problems.kept, "kept with a problem"))
        if number
    ]
    with st.expander(", and ".join(parts), icon=":material/warning:"):
        rows = [
            {
                "File": p.file,
                "Where": f"{p.unit} {p.line}" if p.line else None,
                "Outcome": "Kept" if p.kept else "Left out",
                "Problem": p.cause,
            }
            for p in problems
        ]
        st.dataframe(rows, hide_index=True, placeholder=formats.MISSING, alt="Rows with problems")
        if len(rows) < problems.total:
            st.caption(f"The first {len(rows):,} are listed.")
