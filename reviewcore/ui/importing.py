"""Previews and imports that run beside the page, and the list of earlier imports."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from reviewcore.reading import ReviewFile
from reviewcore.ui import formats
from reviewcore.ui.escaping import as_markdown, show
from reviewcore.ui.jobs import Job, Report
from reviewcore.ui.notices import noting_refusals, tell
from reviewcore.ui.workspace import analyst, workspace
from reviewcore.workspace import Collection, Conflict, Import
from reviewcore.workspace.imports import Preview
from reviewcore.workspace.staging import Progress

LISTED_IMPORTS = 10
_STATES = {
    "unfinished": "Unfinished: import the same file again to finish it.",
    "undoing": "Partly undone: undo it again to finish.",
    "undone": "Undone.",
}


class Request(NamedTuple):
    files: tuple[ReviewFile, ...]
    collection: str
    source: str | None


def _progress(report: Report, name: str, expected: int | None) -> Progress:
    started: dict[str, float] = {}

    def progress(step: str, done: int, total: int | None) -> None:
        spent = time.monotonic() - started.setdefault(step, time.monotonic())
        total = total or expected
        line = f"{step} {name}" + (f": {done:,}" + (f" of {total:,}" if total else "")) * bool(done)
        if total and done and spent > 1:
            line += f", about {formats.duration(spent / done * (total - done))} left"
        report(line, done / total if total else 0)

    return progress


def start(request: Request, previewed: Sequence[Import] | None = None) -> Job[list[Import]]:
    """Previews the files, or with their preview, stores them. It outlives the tab."""
    store, by = workspace(), analyst()
    sizes = [p.new + p.changed + p.unchanged + p.erased for p in previewed or ()]
    preview = previewed is None and Preview()

    def work(report: Report) -> list[Import]:
        try:
            return [
                store.import_reviews(
                    file,
                    request.collection,
                    source=request.source,
                    preview=preview,
                    progress=_progress(report, file.name, sizes[place] if sizes else None),
                    by=by,
                )
                for place, file in enumerate(request.files)
            ]
        finally:
            store.resume()

    return Job(work)


def counts(*imports: Import) -> str:
    totals = {
        words: sum(getattr(own, kind) for own in imports)
        for kind, words in (
            ("new", "new"),
            ("changed", "changed"),
            ("unchanged", "unchanged"),
            ("erased", "left out as erased"),
        )
    }
    return ", ".join(f"{n:,} {words}" for words, n in totals.items() if n or "erased" not in words)


def _undo(collection: Collection, own: Import, discard_decisions: bool) -> None:
    assert own.id is not None
    for stale in ("import-undoing", "import-finished"):
        st.session_state.pop(stale, None)
    with noting_refusals():
        try:
            collection.undo_import(own.id, discard_decisions=discard_decisions, by=analyst())
        except Conflict as conflict:
            st.session_state["import-undoing"] = (own.id, str(conflict))
        else:
            tell(f"The import of {own.name} is undone.")


def _confirm_undo(collection: Collection, own: Import, conflict: str | None) -> None:
    question = (
        f"Delete its {formats.count(own.new, 'new review')}, and restore any that it changed?"
    )
    st.warning(as_markdown(conflict or question))
    with st.container(horizontal=True):
        st.button(
            "Undo it, and discard those decisions" if conflict else "Yes, undo the import",
            type="primary",
            on_click=_undo,
            args=(collection, own, conflict is not None),
        )
        st.button("Leave it", on_click=st.session_state.pop, args=("import-undoing", None))


def earlier_imports(collection: Collection) -> None:
    imports = collection.imports()
    st.subheader(as_markdown(f"Imports into {collection.name}"), anchor=False)
    pages = (len(imports) - 1) // LISTED_IMPORTS + 1
    first = LISTED_IMPORTS * (st.pagination(pages) - 1) if pages > 1 else 0
    asked, conflict = st.session_state.get("import-undoing", (None, None))
    for own in imports[first : first + LISTED_IMPORTS]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show(
                '<div class="rc-related"><b>{own.name}</b>: {counts}. {state}'
                '<div class="rc-quiet">{at}, by {own.by} · source: {own.source}</div></div>',
                own=own,
                counts=counts(own),
                state=_STATES.get(own.state, ""),
                at=own.at and formats.moment(own.at),
            )
            if own.state != "undone":
                st.button(
                    "Undo…",
                    key=f"import-undo-{own.id}",
                    on_click=st.session_state.update,
                    args=({"import-undoing": (own.id, None)},),
                )
        if own.id == asked:
            _confirm_undo(collection, own, conflict)
