"""Opens CSV and JSON Lines files whose columns carry the fields' own names."""

from __future__ import annotations

import csv
import datetime
import gzip
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from reviewcore.reading.findings import Layout, Problem, Problems, Question
from reviewcore.reading.options import FIELDS, ReadOptions
from reviewcore.reading.ratings import parse_scale
from reviewcore.review import STARS, InputError, Review

ASPECTS = ("flavor accuracy", "throat hit", "value", "cloud production")


class ReviewFile:
    def __init__(self, name: str, rows: list[dict[str, Any]]) -> None:
        self.name, self._rows = name, rows
        columns = tuple(dict.fromkeys(key for row in rows[:1000] for key in row))
        if "text" not in columns:
            raise InputError(f"{name} has no text column. Name it with --column text=NAME.")
        self.layout = Layout("CSV", columns, {f: f for f in FIELDS if f in columns})
        self.questions: tuple[Question, ...] = ()
        self.problems = Problems()
        self.parts = (self,)

    def __iter__(self) -> Iterator[Review]:
        self.problems = Problems()
        for line, row in enumerate(self._rows, 2):
            if not row.get("text"):
                self.problems.add(Problem(line, "The row has no text.", True, self.name))
            flat = {a: float(row[a]) for a in ASPECTS if row.get(a)}
            names = ("id", "title", "reviewer", "product", "brand")
            named: dict[str, Any] = {key: row.get(key) or None for key in names}
            yield Review(
                row.get("text") or "",
                rating=float(row["rating"]) if row.get("rating") else None,
                rating_scale=parse_scale(row.get("rating_scale")) or STARS,
                date=datetime.date.fromisoformat(row["date"][:10]) if row.get("date") else None,
                aspects=row.get("aspects") or flat,
                **named,
            )

    def preview(self, n: int = 5) -> list[Review]:
        return list(islice(self, n))


def open_reviews(
    source: Any, options: ReadOptions | None = None, *, name: str | None = None
) -> ReviewFile:
    rows: list[dict[str, Any]] = []
    for one in source if isinstance(source, list) else [source]:
        one = Path(one) if isinstance(one, str) else one
        name = name or getattr(one, "name", "the file")
        data = one.read_bytes() if isinstance(one, Path) else one
        data = data if isinstance(data, bytes) else data.read()
        text = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode("utf-8-sig")
        lines = io.StringIO(text, newline="")
        rows += map(json.loads, lines) if text[:1] == "{" else csv.DictReader(lines)
    return ReviewFile(str(name), rows)


def read_reviews(source: Any, options: ReadOptions | None = None) -> list[Review]:
    return list(open_reviews(source, options))


def reviews_from_frame(frame: Any, options: ReadOptions | None = None) -> list[Review]:
    return read_reviews(frame.to_csv(index=False).encode(), options)


def split_pasted(text: str) -> list[Review]:
    return [Review(part.strip()) for part in re.split(r"\n\s*\n", text) if part.strip()]
