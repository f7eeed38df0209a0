"""Between an upload and its reviews: what was understood, corrections, and open questions."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st

from reviewcore.reading import (
    FIELDS,
    Layout,
    OpenQuestionError,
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
    #: The outcome of reading with `options`: a file, a question or an error.
    file: ReviewFile | None = None
    question: Question | None = None
    error: str | None = None
    #: From the last reading that got that far, so that a wrong correction can be corrected.
    layout: Layout | None = None
    preview: list[Review] = field(default_factory=list)
    #: Counts the readings, so that each gets fresh widgets.
    readings: int = 0

    def __post_init__(self) -> None:
        self.read(self.options)

    def read(self, options: ReadOptions) -> None:
        self.options, self.readings = options, self.readings + 1
        self.file = self.question = self.error = None
        self.preview = []
        try:
            file = open_reviews(self.data, options, name=self.name)
            self.layout = file.layout
            if file.questions:
                raise OpenQuestionError(file.questions[0])
            self.preview, self.file = file.preview(5), file
        except OpenQuestionError as error:
            self.question = error.question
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
                    on_click=upload.read,
                    args=(upload.options.answer(question.option, choice),),
                )


def _understood(layout: Layout) -> str:
    parts = [f"text from “{layout.fields['text']}”"] if "text" in layout.fields else []
    if "rating" in layout.fields:
        parts.append(f"ratings {layout.scale[0]:g} to {layout.scale[1]:g}")
    parts += [f"{name}s" for name in ("reviewer", "product", "date") if name in layout.fields]
    if layout.aspects:
        parts.append(formats.count(len(layout.aspects), "aspect"))
    return f"Read as {layout.format}: {', '.join(parts)}. Check or correct"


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
    }

    def apply() -> None:
        now = {name: st.session_state.get(f"{key}-{name}", was) for name, was in found.items()}
        changed = {name: value for name, value in now.items() if value != found[name]}
        if "text" in changed:
            changed["text"] = JOINER.join(changed["text"])
        fields = {name: changed.pop(name) for name in FIELDS if name in changed}
        try:
            if "sheet" in changed:
                # Another sheet has other columns.
                upload.read(ReadOptions(sheet=changed["sheet"]))
            else:
                merged = {**upload.options.columns, **fields}
                upload.read(replace(upload.options, columns=merged, **changed))
        except InputError as error:
            st.session_state[f"{key}-refusal"] = str(error)

    def pick(label: str, name: str, choices: list[str], **look: Any) -> None:
        choices = list(dict.fromkeys([*choices, *filter(None, [found[name]])]))
        st.selectbox(
            label,
            [None, *choices],
            index=0 if found[name] is None else 1 + choices.index(found[name]),
            key=f"{key}-{name}",
            **{"format_func": lambda column: "(none)" if column is None else column} | look,
        )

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
            placeholder="(none)",
        )
        with st.grid(4):
            for name in FIELDS:
                if name != "text":
                    pick(_FIELD_NAMES.get(name, formats.heading(name)), name, columns)
            st.text_input("Rating scale", found["scale"], key=f"{key}-scale", help="As in 1-10.")
            pick(
                "Order of dates",
                "date_order",
                list(_DATE_ORDERS),
                format_func=lambda order: _DATE_ORDERS.get(order, "Automatic"),
            )
            if len(layout.sheets) > 1:
                pick("Sheet", "sheet", list(layout.sheets))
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
                    "Undo my changes", on_click=upload.read, args=(ReadOptions(),)
                )


def reading_step(upload: Upload, *, key: str) -> ReviewFile | None:
    """Returns the file once it can be read. It is the same object until a correction changes it."""
    widgets = f"{key}-{id(upload)}-{upload.readings}"
    if upload.error:
        st.error(as_markdown(upload.error), icon=":material/error:")
    if upload.question:
        _ask(upload, upload.question, widgets)
    if upload.layout:
        with st.expander(
            as_markdown(_understood(upload.layout)),
            expanded=upload.error is not None,
            icon=":material/table_view:",
        ):
            if upload.preview:
                _preview(upload.preview)
            _corrections(upload, upload.layout, widgets)
    return upload.file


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
            {"Line": p.line, "Row": "Kept" if p.kept else "Left out", "Problem": p.cause}
            for p in problems
        ]
        st.dataframe(rows, hide_index=True, alt="Rows with problems")
        if len(rows) < problems.total:
            st.caption(f"The first {len(rows):,} are listed.")
