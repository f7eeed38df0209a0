"""A file's bytes as text."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import charset_normalizer

from reviewcore.reading.sources import BLOCK, Source
from reviewcore.reading.tables import MAX_ROW_CHARACTERS
from reviewcore.review import InputError

_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_OTHER_SCRIPTS = ["cp1251", "cp932", "gb18030", "cp949", "big5", "cp1253", "cp1256", "cp1252"]


@dataclass
class Text:
    source: Source
    encoding: str

    @classmethod
    def of(cls, source: Source, encoding: str | None) -> Text:
        text = cls(source, encoding or _detect(source))
        try:
            is_binary = len(_CONTROL.findall(text.head[:8192])) > max(len(text.head[:8192]) / 20, 8)
        except (LookupError, UnicodeError):
            raise InputError(
                f"{source.name} cannot be read as {text.encoding}. Try utf-8."
            ) from None
        if is_binary:
            raise not_reviews(source, "not text")
        return text

    def open(self, newline: str | None = None) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.source.open(), self.encoding, "replace", newline)

    @cached_property
    def head(self) -> str:
        with self.open() as stream:
            return stream.read(BLOCK).lstrip("\ufeff")

    def lines(self, newline: str | None = None) -> Iterator[str]:
        with self.open(newline) as stream:
            line = stream.readline(MAX_ROW_CHARACTERS).lstrip("\ufeff")
            while line:
                if len(line) >= MAX_ROW_CHARACTERS - 1:
                    raise InputError(
                        f"{self.source.name} has a line of over {MAX_ROW_CHARACTERS:,} characters."
                        " Check that it is a file of reviews."
                    )
                yield line
                line = stream.readline(MAX_ROW_CHARACTERS)


def not_reviews(source: Source, what: str) -> InputError:
    return InputError(
        f"{source.name} is {what}."
        " Export the reviews as CSV, TSV, XLSX, JSON, JSON Lines, XML, Parquet or plain text."
    )


def _telling_sample(source: Source) -> bytes:
    """The first block that is not plain ASCII, which in a table may lie far from the start."""
    with source.open() as stream:
        while block := stream.read(BLOCK) + stream.readline(BLOCK):
            if not block.isascii() or b"\0" in block[:100] or source.head[:1] in b"[{":
                return block
    return b""


def _detect(source: Source) -> str:
    sample = _telling_sample(source)
    is_wide = sample[:200].count(0) > len(sample[:200]) / 5 or sample[:2] in (
        b"\xff\xfe",
        b"\xfe\xff",
    )
    if not is_wide:
        # The detector's statistics misjudge short texts, so it gets only the cases that need it.
        as_utf8 = sample.decode("utf-8", "replace")
        damaged = as_utf8.count("\ufffd") - sample.count("\ufffd".encode())
        if 2 * damaged <= len(sample) - len(as_utf8):
            return "utf-8"
        if len(re.findall(rb"[\x80-\xff]{3}", sample)) < damaged / 20:
            return "cp1252"
    candidates = _WIDE if is_wide else _OTHER_SCRIPTS
    end = 4096 if is_wide else sample.rfind(b"\n") + 1 or None
    best = charset_normalizer.from_bytes(sample[:end], cp_isolation=candidates, threshold=1).best()
    return best.encoding if best else "utf-16" if sample[0] > 0xFD else "cp1252"
