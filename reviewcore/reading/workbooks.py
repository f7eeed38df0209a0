"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from reviewcore.reading.exported import CONTINUED
from reviewcore.reading.findings import Question
from reviewcore.reading.grids import SAMPLED_ROWS, GridRow, find_header, rows_under
from reviewcore.reading.sources import Source
from reviewcore.reading.tables import Row, Table, as_text
from reviewcore.review import InputError

#: A sheet is held as a full rectangle, so one stray cell in a far corner can fill the memory.
MAX_SHEET_CELLS = 60_000_000


def _check_extent(source: Source) -> None:
    with source.open_bytes() as raw, zipfile.ZipFile(raw) as archive:
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                columns = sum((c - 64) * 26**n for n, c in enumerate(reversed(corner[1])))
                if columns * int(corner[2]) > MAX_SHEET_CELLS:
                    raise InputError(
                        f"{source.name} has a sheet of over {MAX_SHEET_CELLS:,} cells."
                        " Save it as CSV."
                    )


def _load(source: Source, wanted: str | None) -> tuple[tuple[str, ...], dict[str, Any]]:
    import python_calamine as calamine

    try:
        if source.head.startswith(b"PK"):
            _check_extent(source)
        with source.open_bytes() as raw, calamine.CalamineWorkbook.from_filelike(raw) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            names = tuple(sheet.name for sheet in sheets)
            shown = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
            if wanted is not None:
                shown = [n for n in names if _first_part(n).casefold() == wanted.casefold()]
                if not shown:
                    listed = ", ".join(names)
                    raise InputError(f"{source.name} has no sheet {wanted!r}. It has: {listed}.")
            return names, {
                name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown
            }
    except calamine.PasswordError as error:
        raise InputError(f"{source.name} has a password. Save a copy without it.") from error
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{source.name} is damaged or not a workbook. Save it again.") from error


def _first_part(name: str) -> str:
    return match[1] if (match := CONTINUED.fullmatch(name)) else name


def _grid(sheet: Any) -> Iterator[GridRow]:
    if sheet.start is not None:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, list(map(as_text, cells))


def open_workbook(source: Source, wanted: str | None) -> Table:
    names, sheets = _load(source.seekable(), wanted)
    headers = {
        name: find_header(list(islice(_grid(sheet), SAMPLED_ROWS)))
        for name, sheet in sheets.items()
        if sheet.start is not None
        and (_first_part(name) == name or _first_part(name) not in sheets)
    }
    if not headers:
        raise InputError(f"{source.name} is empty. Export the reviews again.")
    likely = [name for name, header in headers.items() if header.text_likelihood >= 7]
    chosen = likely[0] if likely else max(headers, key=lambda n: sheets[n].height * sheets[n].width)
    parts = [sheet for name, sheet in sheets.items() if chosen in (name, _first_part(name))]

    def rows() -> Iterator[Row]:
        for sheet in parts:
            yield from rows_under(headers[chosen], _grid(sheet))

    question = Question(
        "sheet", f"{source.name} has reviews on several sheets. Which one?", (*likely,)
    )
    return Table(
        "workbook",
        rows,
        headers[chosen].names,
        "row",
        chosen,
        names,
        question if len(likely) > 1 else None,
    )
