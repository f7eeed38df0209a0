"""A run's output as the files that it came from, for importing."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from reviewcore.cluster import partitions
from reviewcore.cluster.folders import is_output, read_manifest
from reviewcore.review import InputError, Review


@dataclass
class ScoredFile:
    """The parts that one input file became."""

    name: str
    model_version: str
    parts: list[Path] = field(default_factory=list)

    def tables(self) -> Iterator[pa.Table]:
        for path in self.parts:
            table = partitions.read_text_stage(path)
            if table is None:
                raise _damaged(path)
            yield table

    def __iter__(self) -> Iterator[Review]:
        return (review for table in self.tables() for review in partitions.reviews_of(table))


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is missing or damaged. Run reviewcore score --cluster again.")


def _stamp(path: Path) -> tuple[str, int, str] | None:
    try:
        format, version, place, name = json.loads(pq.read_schema(path).metadata[partitions.STAMP])
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
        return None
    return (version, place, name) if format == partitions.FORMAT else None


def is_scored(path: Path) -> bool:
    """Whether this is a run's folder, or a part from one."""
    return is_output(path) or (path.is_file() and _stamp(path) is not None)


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    manifest = read_manifest(path)
    if not manifest or "parts" not in manifest:
        raise InputError(f"{path} is unfinished. Run reviewcore score --cluster again.")
    return [path / name for name in manifest["parts"]]


def scored_files(paths: list[Path]) -> list[ScoredFile]:
    """Ids mean something only within a file, so its parts make one import."""
    files: dict[object, ScoredFile] = {}
    for part in dict.fromkeys(part for path in paths for part in _parts(path)):
        if not (stamp := _stamp(part)):
            raise _damaged(part)
        version, _, name = stamp
        files.setdefault((part.parent, stamp), ScoredFile(name, version)).parts.append(part)
    return list(files.values())
