"""CSV and its kin. A stray quote costs at most its own row."""

from __future__ import annotations

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from reviewcore.reading.columns import is_typed
from reviewcore.reading.decoding import Text
from reviewcore.reading.exported import is_export, unguard_formula
from reviewcore.reading.grids import SAMPLED_ROWS, GridRow, Header, find_header, rows_under
from reviewcore.reading.tables import CUT_OFF, MAX_ROW_CHARACTERS, Row, Table

_SEPARATORS = ",;\t|"
#: The unit separator, which leaves each line of a one-column file whole.
_NO_SEPARATOR = "\x1f"
_DOUBLED_QUOTE = re.compile(r'(?m)(?:^|\t)"[^"\t]*(?:""[^"\t]*)+"(?:\t|$)')
_BARE_QUOTE = re.compile(r'\t[^"\t\n]+"')
_STRAY_LINES = 50
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoted: bool = True
    backslashes: bool = False
    spaced: bool = False

    def reader(self, lines: Iterator[str]) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            escapechar="\\" if self.backslashes else None,
            skipinitialspace=self.spaced,
            strict=True,
        )

    def split_loosely(self, record: str) -> list[str]:
        """Quotes count only where they enclose a whole cell."""
        cut = re.escape(self.separator)
        cell = re.compile(rf'(?:^|{cut})(?:"(.*?)"(?={cut}|\Z)|([^{cut}]*))', re.DOTALL)
        return [q.replace('""', '"') or bare for q, bare in cell.findall(record.rstrip("\r\n"))]


def _grid(lines: Iterator[str], dialect: _Dialect, width: int | None) -> Iterator[GridRow]:
    """Without a width, a row with broken quotes is only reported. With one, it is mended."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            # Otherwise each of a file's many stray quotes would be followed to its end.
            if has_strays and len(taken) == _STRAY_LINES and looks_like_rows(taken[1:]):
                raise csv.Error
            yield line

    def looks_like_rows(rest: list[str]) -> bool:
        rest = [line for line in rest[:20] if line.strip()]
        full = sum(line.count(dialect.separator) >= (width or 0) - 1 for line in rest)
        return full > len(rest) / 2

    number, ragged, has_strays = 1, False, False
    while True:
        unclosed = False
        try:
            for cells in dialect.reader(feed()):
                if width and len(cells) < width and any(cells):
                    if taken[-1][-1] not in "\r\n" and not ragged and number > 2:
                        cells = CUT_OFF
                    ragged = True
                if width and len(cells) != width and len(taken) > 1 and looks_like_rows(taken[1:]):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            unclosed = "end of data" in str(error)
        swallowed_rows = looks_like_rows(taken[1:])
        if swallowed_rows:
            has_strays = True
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
        record = "".join(taken)
        if unclosed and not swallowed_rows and (len(taken) > 1 or record[-1] not in "\r\n"):
            yield number, CUT_OFF
        elif (
            width
            and record.count('"') < 1000
            and len(loose := dialect.split_loosely(record)) == width
        ):
            yield number, loose
        else:
            yield number, 'The row has a quote that is not closed or not doubled ("").'
        number += len(taken)
        taken.clear()


@dataclass(frozen=True)
class _Trial:
    dialect: _Dialect
    header: Header
    #: The share of rows that are as wide as the header, and how many rows that is.
    regularity: float
    regular_rows: int
    has_typed_column: bool

    @property
    def is_table(self) -> bool:
        if len(self.header.names) < 2:
            return False
        if self.header.known >= 2:
            return self.regularity > 0.3 or self.header.known > len(self.header.names) / 2
        is_structured = self.has_typed_column or self.header.known or self.dialect.separator == "\t"
        return self.regularity >= 0.8 and self.regular_rows > 0 and bool(is_structured)


def _try(head: str, dialect: _Dialect) -> _Trial:
    sample = list(islice(_grid(io.StringIO(head), dialect, None), 1000))
    header = find_header(sample[:SAMPLED_ROWS])
    body = [c for line, c in sample if line > header.line and c != CUT_OFF and "".join(c).strip()]
    regular = [c for c in body if not isinstance(c, str) and len(c) == len(header.names)]
    typed = any(
        sum(map(is_typed, column)) > len(column) / 2 for column in zip(*regular[:20], strict=True)
    )
    return _Trial(dialect, header, len(regular) / len(body) if body else 1, len(regular), typed)


def _refine(head: str, trial: _Trial) -> _Trial:
    """Settles how the file quotes. Standard quoting stands unless another way fits better."""
    dialect = trial.dialect
    if all(cell.startswith(" ") for cell in trial.header.cells[1:] or [""]):
        dialect = replace(dialect, spaced=True)
        trial = _try(head, dialect)
    trials = [trial]
    if trial.regularity < 1 and '\\"' in head:
        trials.append(_try(head, replace(dialect, backslashes=True)))
    if dialect.separator == "\t" and '"' in head and not _DOUBLED_QUOTE.search(head):
        literal = _try(head, replace(dialect, quoted=False))
        # A program that quotes would not have left a quote in a bare cell.
        is_likelier = _BARE_QUOTE.search(head) and literal.regular_rows == trial.regular_rows
        trials.insert(0 if is_likelier else len(trials), literal)
    return max(trials, key=lambda one: one.regularity)


def open_delimited(text: Text) -> Table | None:
    """None where the text is prose rather than a table."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    head, suffix = text.head, text.source.suffix
    trials = [_refine(head, _try(head, _Dialect(s))) for s in _SEPARATORS if s in head]
    is_named_table = suffix in _TABLE_SUFFIXES
    tables = [
        trial
        for trial in trials
        if trial.is_table or (is_named_table and _splits_evenly(trial, head))
    ]
    if tables:
        best = max(tables, key=lambda t: (t.header.known, t.regularity, len(t.header.names)))
        if not is_named_table and best.header.known < 2 and _may_be_prose(best, head, suffix):
            return None
    else:
        best = _try(head, _Dialect(_NO_SEPARATOR))
        if not is_named_table and (suffix == ".txt" or best.header.text_likelihood < 9):
            return None
    dialect, header = best.dialect, best.header
    exported = is_export(header.names)

    def rows() -> Iterator[Row]:
        # Line ends inside cells change with the file's own, except in an export made here.
        grid = _grid(text.lines("" if exported else None), dialect, len(header.names))
        return rows_under(header, grid, unguard_formula if exported else None)

    return Table("TSV" if dialect.separator == "\t" else "CSV", rows, header.names)


def _splits_evenly(trial: _Trial, head: str) -> bool:
    """In prose a space follows each comma. Between cells there is usually none."""
    separator = trial.dialect.separator
    tight = head.count(separator) - head.count(separator + " ")
    return (
        len(trial.header.names) > 1 and trial.regularity >= 0.8 and tight >= trial.regular_rows > 0
    )


def _may_be_prose(trial: _Trial, head: str, suffix: str) -> bool:
    if suffix != ".txt" and trial.header.text_likelihood >= 9:
        return False
    has_paragraphs = bool(re.search(r"\n\s*\n", head.strip()[:4096]))
    return trial.regular_rows < 2 or has_paragraphs or not _splits_evenly(trial, head)
