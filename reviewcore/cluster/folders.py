"""The files that a run reads, and the folder that it writes."""

import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from reviewcore.reading.review_file import NOTES
from reviewcore.review import InputError
from reviewcore.writing.files import replacing

KEY_DIGITS = 32
# Parquet readers pass over names that start with an underscore.
MANIFEST, PENDING = "_reviewcore.json", "_reviewcore"
_PART = f"part-*-{'[0-9a-f]' * KEY_DIGITS}.parquet"


def is_output(folder: Path) -> bool:
    return (folder / PENDING).is_dir() or (folder / MANIFEST).is_file()


def find_files(pattern: str) -> list[Path]:
    """A file, or in order of path those under a folder or matching a glob, less earlier output."""
    given = Path(pattern)
    if given.is_file():
        return [given]
    if given.is_dir():
        found = [
            path
            for path in given.rglob("*")
            if not any(name.startswith((".", "_")) for name in path.relative_to(given).parts)
        ]
    else:
        found = list(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207
    files = [p for p in found if p.is_file() and not any(map(is_output, p.parents[:2]))]
    if not files:
        raise InputError(f"There are no files of reviews in {pattern}. Check the path.")
    return sorted(files)


def is_notes(path: Path) -> bool:
    return path.suffix.lower() in ("", ".md", ".txt") and bool(NOTES.search(path.name))


def part_name(place: int, key: str) -> str:
    return f"part-{place:06}-{key}.parquet"


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None unless a run has finished."""
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _write(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


class Output:
    """Partitions wait in a subfolder for the collection stage. Each is named by its key."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._pending = folder, folder / PENDING
        self._parts = {p.stem.rpartition("-")[2]: p for p in self._finished()}

    def _finished(self) -> list[Path]:
        return list(self.folder.glob(_PART))

    def _waiting(self, key: str) -> Path:
        return self._pending / f"{key}.parquet"

    def path_of(self, key: str) -> Path:
        """Where a partition's text stage is, if it has been done."""
        return self._parts.get(key, self._waiting(key))

    def keep(self, key: str, parquet: bytes) -> None:
        _write(self._waiting(key), parquet)
        self._parts.pop(key, None)

    def holds(self, manifest: dict[str, Any]) -> bool:
        names = sorted(path.name for path in self._finished())
        return read_manifest(self.folder) == manifest and names == sorted(manifest["parts"])

    def reopen(self) -> None:
        """Takes back the last run's parts, so that the folder never mixes two collections."""
        (self.folder / MANIFEST).unlink(missing_ok=True)
        while self._parts:
            key, path = self._parts.popitem()
            path.replace(self._waiting(key))
        for path in self._finished():
            path.unlink()

    def add_part(self, name: str, parquet: bytes) -> None:
        _write(self.folder / name, parquet)

    def finish(self, manifest: dict[str, Any]) -> None:
        _write(self.folder / MANIFEST, json.dumps(manifest, indent=1).encode())
        for pattern in (f"{PENDING}/*.parquet", f"{PENDING}/.*.partial", ".*.partial"):
            for path in self.folder.glob(pattern):
                path.unlink()


def check_output(folder: Path) -> None:
    if folder.exists() and not is_output(folder) and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} holds something else. Give -o a new or empty folder.")


@contextmanager
def open_output(folder: Path) -> Iterator[Output]:
    try:
        (folder / PENDING).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / PENDING / "lock", timeout=0):
            yield Output(folder)
    except Timeout:
        raise InputError(f"Another run is writing {folder}. Wait for it to end.") from None
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror or error}.") from error
