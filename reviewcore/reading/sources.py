"""Paths, uploads, pipes and archives as files that can be read any number of times."""

from __future__ import annotations

import gzip
import io
import os
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from reviewcore.review import InputError

MAX_FILE_BYTES = 2 * 1024**3
MAX_ARCHIVE_DEPTH = 3
BLOCK = 256 * 1024

Input = str | os.PathLike[str] | bytes | IO[bytes]

_DAMAGE = (OSError, zlib.error, zipfile.BadZipFile)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin"}


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of 2 GB once unpacked. Split it into parts.")


@dataclass
class Source:
    name: str
    open_bytes: Callable[[], IO[bytes]]
    #: Whether reading means unpacking, so that seeking is slow.
    packed: bool = False
    #: Whether it is one of several files in an archive, which need not all hold reviews.
    optional: bool = False
    #: Set on finding that a compressed stream ends early.
    cut_off: bool = False

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Guarded(self), BLOCK)

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(BLOCK)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix

    def seekable(self) -> Source:
        if not self.packed:
            return self
        with self.open() as stream:
            return _spool(self.name, stream)


class _Guarded(io.RawIOBase):
    """Holds a stream to the size limit, and words its failures for the user."""

    def __init__(self, source: Source) -> None:
        self._source, self._count = source, 0
        self._stream: Any = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self._stream = self._stream or self._source.open_bytes()
            # `read1` hands over all that precedes a cut, where `read` would drop it.
            data = self._stream.read1(len(buffer))
        except EOFError:
            self._source.cut_off = True
            return 0
        except (*_DAMAGE, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or "it is damaged or protected by a password"
            raise InputError(f"Cannot read {self._source.name}: {cause}.") from error
        self._count += len(data)
        check_size(self._source.name, self._count)
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        super().close()


def _spool(name: str, stream: IO[bytes]) -> Source:
    descriptor, filename = tempfile.mkstemp(prefix="reviewcore-")
    path = Path(filename)

    def reopen() -> IO[bytes]:
        return path.open("rb")

    weakref.finalize(reopen, path.unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as copy:
        while block := stream.read(BLOCK):
            copy.write(block)
            check_size(name, copy.tell())
    return Source(name, reopen)


def _as_source(given: Any, name: str | None) -> Source:
    if isinstance(given, str | os.PathLike):
        path = Path(given).absolute()
        name = name or path.name
        try:
            if path.is_dir():
                raise InputError(f"{given} is a folder. Name the files in it, or zip it.")
            if not path.is_file():
                with path.open("rb") as pipe:
                    return _spool(name, pipe)
            check_size(name, path.stat().st_size)
        except OSError as error:
            raise InputError(f"Cannot open {given}: {error.strerror}. Check the path.") from error
        return Source(name, lambda: path.open("rb"))
    own_name = getattr(given, "name", None)
    name = name or (Path(own_name).name if isinstance(own_name, str) else "the input")
    data = given.getvalue() if hasattr(given, "getvalue") else given
    if isinstance(data, str | bytes | bytearray | memoryview):
        data = data.encode() if isinstance(data, str) else bytes(data)
        check_size(name, len(data))
        return Source(name, partial(io.BytesIO, data))
    stream = getattr(given, "buffer", given)
    if getattr(stream, "seekable", bool)():
        stream.seek(0)
    return _spool(name, stream)


def unpack(given: Input, name: str | None = None) -> list[Source]:
    """The files in an input: itself, or what it holds if it is gzipped or zipped."""
    return list(_unpack(_as_source(given, name), 0))


def _unpack(source: Source, depth: int) -> Iterator[Source]:
    is_gzip, is_zip = source.head[:2] == b"\x1f\x8b", source.head[:4] == b"PK\x03\x04"
    if not (is_gzip or is_zip):
        yield source
        return
    if depth > MAX_ARCHIVE_DEPTH:
        raise InputError(f"{source.name} is an archive inside archives. Unpack it first.")
    outer = source.seekable()
    members = [_gunzip(outer)] if is_gzip else _unzip(outer)
    if members is None:
        outer.optional = source.optional
        yield outer
        return
    for member in members:
        member.optional = source.optional or len(members) > 1
        yield from _unpack(member, depth + 1)


def _gunzip(outer: Source) -> Source:
    def reopen() -> Any:
        raw = outer.open_bytes()
        stream = gzip.GzipFile(fileobj=raw)
        # GzipFile closes only the file that it believes to be its own.
        stream.myfileobj = raw  # type: ignore[assignment]
        return stream

    source = Source(outer.name, reopen, packed=True)
    # gzip records no trustworthy size. Where the first block's ratio points near the limit,
    # counting the bytes refuses the file before any row is parsed.
    with outer.open_bytes() as raw:
        size = raw.seek(0, os.SEEK_END)
    sample = outer.head[:16_384]
    try:
        ratio = len(zlib.decompressobj(wbits=31).decompress(sample)) / len(sample)
    except zlib.error as error:
        raise InputError(f"{outer.name} is damaged. Export or download it again.") from error
    if size * ratio > MAX_FILE_BYTES / 2:
        with source.open() as stream:
            while stream.read(BLOCK):
                pass
    return source


def _unzip(outer: Source) -> list[Source] | None:
    """None for a workbook, which is a zip archive too."""
    try:
        with outer.open_bytes() as raw, zipfile.ZipFile(raw) as archive:
            entries = archive.infolist()
    except _DAMAGE as error:
        raise InputError(f"{outer.name} is damaged or cut off. Export it again.") from error
    check_size(outer.name, sum(entry.file_size for entry in entries))
    names = {entry.filename for entry in entries}
    if names & _WORKBOOK_PARTS or b"opendocument.spreadsheet" in outer.head[:100]:
        return None
    if names & {"[Content_Types].xml", "mimetype"}:
        raise InputError(f"{outer.name} is a document. Save its reviews as CSV or plain text.")

    def reopen(entry: zipfile.ZipInfo) -> IO[bytes]:
        raw = outer.open_bytes()
        with zipfile.ZipFile(raw) as archive:
            member = archive.open(entry)
        weakref.finalize(member, raw.close)
        return member

    members = [
        Source(f"{outer.name}/{entry.filename}", partial(reopen, entry), packed=True)
        for entry in entries
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    ]
    if not members:
        raise InputError(f"{outer.name} is an empty archive. Export the reviews again.")
    return members
