"""The formats that must know every column before their first row: CSV, XLSX and Parquet."""

from __future__ import annotations

import codecs
import csv
import datetime
import json
import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import IO, Any

from reviewcore.reading.exported import continued, guard_formula
from reviewcore.review import InputError

EXCEL_CELL_UNITS = 32_767
EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
PARQUET_GROUP_ROWS = 10_000

Cell = str | int | float | bool | None

# One character replaces one, so that sentence offsets still hold in the exported text.
_UNENCODABLE = re.compile("[\ud800-\udfff\ufffe\uffff]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


def _plain(value: Any) -> Any:
    """The value in JSON's types."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    return _plain(value.tolist()) if hasattr(value, "tolist") else str(value)


_to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode


def json_line(row: Any) -> bytes:
    try:
        line = _to_json(row)
    except ValueError:
        line = _to_json(_plain(row))
    # A lone surrogate comes out as \udXXX, which is also how JSON spells it.
    return line.encode("utf-8", "backslashreplace") + b"\n"


def _cell(value: Any) -> Cell:
    if value is None or (type(value) is str and value.isascii()):
        return value
    value = _plain(value)
    if isinstance(value, dict | list):
        value = _to_json(value)
    if isinstance(value, str):
        return value if value.isascii() else _UNENCODABLE.sub("\ufffd", value)
    # Spreadsheets keep 15 digits, so a longer whole number survives only as text.
    return str(value) if isinstance(value, int) and abs(value) >= 10**15 else value


def _as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else json.dumps(cell)


@lru_cache(maxsize=4096)
def _column_name(key: Any) -> str:
    return _as_text(_cell(key))


def _excel_pieces(text: str) -> list[str]:
    """Excel counts UTF-16 units, of which a character takes one or two."""
    if len(text.encode("utf-16-le")) <= 2 * EXCEL_CELL_UNITS:
        return [text]
    size = EXCEL_CELL_UNITS // 2
    return [text[start : start + size] for start in range(0, len(text), size)]


class Table:
    """Rows spooled to a file, with the columns and the types that turned up."""

    def __init__(self, rows: Iterable[Mapping[str, Any]], spool: IO[bytes]) -> None:
        self._spool = spool
        self.count = 0
        self.types: dict[str, set[type]] = defaultdict(set)
        #: How many Excel cells the longest value of a column needs, where that is over one.
        self.pieces: dict[str, int] = {}
        for row in rows:
            cells = {_column_name(name): _cell(value) for name, value in row.items()}
            for name, cell in cells.items():
                self.types[name].add(type(cell))
                if isinstance(cell, str) and len(cell) > EXCEL_CELL_UNITS // 2:
                    self.pieces[name] = max(self.pieces.get(name, 1), len(_excel_pieces(cell)))
            spool.write(json_line(cells))
            self.count += 1

    def __iter__(self) -> Iterator[list[Cell]]:
        self._spool.seek(0)
        for line in self._spool:
            yield list(map(json.loads(line).get, self.types))


def write_csv(table: Table, stream: IO[bytes]) -> None:
    def safe(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return guard_formula(cell.replace("\0", " "))
        return _as_text(cell) if isinstance(cell, bool) else cell

    # Excel needs the byte-order mark to read UTF-8.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(safe, table.types))
    writer.writerows(map(safe, row) for row in table)


def write_parquet(table: Table, stream: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def arrow_type(seen: set[type]) -> Any:
        seen = seen - {type(None)}
        if seen in ({bool}, {int}):
            return pa.bool_() if bool in seen else pa.int64()
        return pa.float64() if seen and seen <= {int, float} else pa.string()

    schema = pa.schema([(name, arrow_type(seen)) for name, seen in table.types.items()])
    rows = iter(table)
    with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        while group := list(islice(rows, PARQUET_GROUP_ROWS)):
            columns = [
                [c if c is None else _as_text(c) for c in cells] if kind == pa.string() else cells
                for kind, cells in zip(schema.types, zip(*group, strict=True), strict=True)
            ]
            writer.write_table(pa.table(columns, schema=schema))


def write_xlsx(table: Table, stream: IO[bytes]) -> None:
    import xlsxwriter

    header: list[str] = []
    starts = []
    for name in table.types:
        starts.append(len(header))
        header += [continued(name, part + 1) for part in range(table.pieces.get(name, 1))]
    if len(header) > EXCEL_COLUMNS or any(len(_excel_pieces(name)) > 1 for name in header):
        raise InputError("Excel cannot hold these columns. Export CSV, JSON Lines or Parquet.")
    rows = iter(table)
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(stream, settings)
        bold = book.add_format({"bold": True})
        for part in range(math.ceil(table.count / (EXCEL_ROWS - 1)) or 1):
            sheet = book.add_worksheet(continued("Reviews", part + 1))
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            for column, name in enumerate(header):
                sheet.set_column(column, column, 60 if name == "text" else min(len(name) + 6, 30))
                _write_text(sheet, 0, column, name)
            for number, row in enumerate(islice(rows, EXCEL_ROWS - 1), 1):
                for column, cell in zip(starts, row, strict=True):
                    if isinstance(cell, str):
                        for offset, piece in enumerate(_excel_pieces(cell)):
                            _write_text(sheet, number, column + offset, piece)
                    elif cell is not None:
                        sheet.write(number, column, cell)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    text = _CONTROL.sub(" ", text)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup and would write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)
