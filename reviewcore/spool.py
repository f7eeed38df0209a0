"""A temporary file in which scored reviews wait for the collection stage."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Self

from reviewcore.review import Review, TextScores

Chunk = tuple[list[Review], list[TextScores]]


class Spool:
    """Chunks go in and come back in order.

    The file has no name and dies with the process, so only this process's own bytes are ever
    unpickled. Nothing that is stored or shipped uses pickle.
    """

    def __enter__(self) -> Self:
        self._file = tempfile.TemporaryFile()
        self._chunks = 0
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def append(self, chunk: Chunk) -> None:
        pickle.dump(chunk, self._file, pickle.HIGHEST_PROTOCOL)
        self._chunks += 1

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._chunks))
