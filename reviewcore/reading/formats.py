"""Tells a file's format from its content, and opens it as a table."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from reviewcore.reading.decoding import Text, not_reviews
from reviewcore.reading.delimited import open_delimited
from reviewcore.reading.grids import distinct_names
from reviewcore.reading.json_files import looks_like_json, open_json
from reviewcore.reading.nested import cell_expander, flatten
from reviewcore.reading.options import ReadOptions
from reviewcore.reading.paragraphs import filled_lines, is_one_a_line, paragraphs
from reviewcore.reading.sources import Source, check_size
from reviewcore.reading.tables import Row, Table
from reviewcore.reading.workbooks import open_workbook
from reviewcore.review import InputError

PLAIN_TEXT = "plain text"
_BATCH_ROWS = 2000
_OTHER_FILES = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP"
    rb"|II\*\0|MM\0\*|BM....\0\0|....ftyp(?:hei|avi)",
    "a PDF": rb"%PDF-",
    "a rich text document": rb"\{\\rtf",
    "a database": rb"SQLite format 3\0",
    "an archive other than zip or gzip": rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ"
    rb"|BZh\d1AY|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]",
    "an empty archive": rb"PK\x05\x06",
}


def open_table(source: Source, options: ReadOptions) -> Table:
    head = source.head
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook(source, options.sheet)
    if head.startswith(b"PAR1"):
        return _open_parquet(source.seekable())
    for what, signature in _OTHER_FILES.items():
        if re.match(signature, head, re.DOTALL):
            raise not_reviews(source, what)
    text = Text.of(source, options.encoding)
    start = text.head.lstrip()
    if not start:
        raise InputError(f"{source.name} is empty. Export the reviews again.")
    if re.match(r"(?i)<(?:!doctype html|html)", start):
        raise not_reviews(source, "a web page")
    is_tagged = re.match(r"<\?xml|<(?!p>)[\w:][^<>]*>\s*<", start) and source.suffix != ".txt"
    if start[0] == "<" and (is_tagged or source.suffix == ".xml"):
        # The XML parser pulls in urllib, which other formats should not wait for.
        from reviewcore.reading.xml_files import open_xml

        return open_xml(text)
    if looks_like_json(text):
        return open_json(text)
    if table := open_delimited(text):
        return table
    split = filled_lines if is_one_a_line(text.head) else paragraphs
    return Table(
        PLAIN_TEXT,
        lambda: (Row(line, {"text": body}) for line, body in split(text.lines())),
        ("text",),
    )


def _typed_rows(header: list[str], records: Iterable[dict[str, Any]]) -> Iterator[Row]:
    expand = cell_expander(header)
    for number, record in enumerate(records, 1):
        cells = flatten(record)
        yield Row(number, expand(cells) if expand else cells)


def _open_parquet(source: Source) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def rows() -> Iterator[Row]:
        try:
            with source.open_bytes() as raw:
                file = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                check_size(source.name, sum(group.total_byte_size for group in groups))
                batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
                records = (record for batch in batches for record in batch.to_pylist())
                yield from _typed_rows(file.schema_arrow.names, records)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source.name} is damaged or cut off. Export it again.") from error

    return Table("Parquet", rows, unit="row")


def frame_table(frame: Any) -> Table:
    """A pandas DataFrame. Its index counts as a column where it has a name."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    named = [f"column {c + 1}" if isinstance(c, int) else str(c) for c in frame.columns]
    header = list(distinct_names(named))

    def records() -> Iterator[dict[str, Any]]:
        for start in range(0, len(frame), _BATCH_ROWS):
            batch = frame.iloc[start : start + _BATCH_ROWS].astype(object)
            for cells in batch.where(batch.notna(), None).itertuples(index=False, name=None):
                yield dict(zip(header, cells, strict=True))

    return Table("DataFrame", lambda: _typed_rows(header, records()), tuple(header), "row")
