"""One run: this process reads and writes, and the workers do the text stage in between."""

import hashlib
import json
import random
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from reviewcore.analyzer import Analyzer, Progress
from reviewcore.cluster import partitions
from reviewcore.cluster.folders import KEY_DIGITS, Output, open_output, part_name
from reviewcore.cluster.tasks import Model
from reviewcore.cluster.workers import Workers
from reviewcore.deception.survey import Survey
from reviewcore.reading import ReviewFile
from reviewcore.review import InputError, Policy, Review, TextScores, Verdict
from reviewcore.workspace.contents import storable

PARTITION_ROWS = 8192
_PARTITION_CHARACTERS = 8_000_000
#: For each worker thread, a partition in hand and one waiting.
_AHEAD = 2


class Partition(NamedTuple):
    #: A digest of all that its text stage depends on.
    key: str
    #: Its file's place among the inputs.
    file: int
    rows: int
    reused: bool


@dataclass
class Outcome:
    partitions: list[Partition]
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    survey: Survey | None = None


def _cut(reviews: Iterable[Review], rows: int) -> Iterator[list[Review]]:
    batch: list[Review] = []
    size = 0
    for review in reviews:
        batch.append(review)
        size += len(review.text)
        if len(batch) == rows or size >= _PARTITION_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(output: Output, key: str) -> pa.Table:
    table = partitions.read_text_stage(output.path_of(key))
    if table is None:
        raise InputError(f"{output.path_of(key)} changed during the run. Run this again.")
    return table


def _text_stage(
    files: Iterable[ReviewFile],
    rows: int,
    model: Model,
    policy: Policy,
    workers: Workers,
    output: Output,
) -> Iterator[tuple[Partition, list[Review], pa.Table]]:
    """Each partition in order, once it is on disk. The key is of the reviews as they were read,
    so it follows the file's contents and the reading flags, and not its name or time."""
    settings = partitions.FORMAT, version("reviewcore"), model.version, policy
    started: deque[tuple[Partition, list[Review], Callable[[], bytes] | None]] = deque()

    def oldest() -> tuple[Partition, list[Review], pa.Table]:
        partition, reviews, result = started.popleft()
        if result:
            output.keep(partition.key, result())
        return partition, reviews, _read(output, partition.key)

    for number, file in enumerate(files):
        for reviews in _cut(file, rows):
            key = hashlib.sha256(repr((settings, reviews)).encode()).hexdigest()[:KEY_DIGITS]
            reused = partitions.read_text_stage(output.path_of(key)) is not None
            result = None if reused else workers.score(model, policy, reviews)
            started.append((Partition(key, number, len(reviews), reused), reviews, result))
            while len(started) > _AHEAD * workers.threads():
                yield oldest()
    while started:
        yield oldest()


def score_files(
    files: Sequence[ReviewFile],
    folder: Path,
    workers: Workers,
    *,
    surveyed: int,
    models: Path | None = None,
    base_rate: float | None = None,
    preset: str | None = None,
    rows: int | None = None,
    progress: Progress = lambda *_: None,
) -> Outcome:
    """Writes the analyses of all the files, as one collection, to Parquet files in `folder`.

    The share of fakes is estimated from about `surveyed` assessed reviews.
    """
    analyzer = Analyzer.load(models)
    policy = analyzer.policy if base_rate is None else replace(analyzer.policy, base_rate=base_rate)
    collection = analyzer.collection(preset)
    model = Model(models and models.resolve(), analyzer.version)
    workers.load(model)
    outcome, total = Outcome([]), 0
    with open_output(folder) as output:
        scored = _text_stage(files, rows or PARTITION_ROWS, model, policy, workers, output)
        for partition, own, table in scored:
            collection.add(own, partitions.bare_scores_of(table))
            outcome.partitions.append(partition)
            outcome.verdicts.update(table["verdict"].to_pylist())
            progress(total := total + partition.rows, None)

        names = [part_name(n, p.key) for n, p in enumerate(outcome.partitions)]
        origins = [(p.file, storable(files[p.file].name)) for p in outcome.partitions]
        manifest = {
            "model_version": model.version,
            "base_rate": policy.base_rate,
            "preset": preset,
            "reviews": total,
            "parts": {name: list(origin) for name, origin in zip(names, origins, strict=True)},
        }
        stale = not (all(p.reused for p in outcome.partitions) and output.holds(manifest))
        if stale:
            output.reopen()
        ratings, done, chance = collection.ratings(), 0, random.Random(0)
        share = surveyed / max(1, total - outcome.verdicts["not_assessed"])
        sample: list[TextScores] = []
        for partition, name, origin in zip(outcome.partitions, names, origins, strict=True):
            table = _read(output, partition.key)
            if drawn := [row for row in range(partition.rows) if chance.random() < share]:
                sample += partitions.bare_scores_of(table.take(drawn))
            if stale:
                own_ratings = islice(ratings, partition.rows)
                table = partitions.with_ratings(table, own_ratings, origin[1], done + 1)
                stamp = {partitions.STAMP: json.dumps([partitions.FORMAT, model.version, *origin])}
                output.add_part(name, partitions.to_parquet(table.replace_schema_metadata(stamp)))
            progress(done := done + partition.rows, total)
        output.finish(manifest)
    outcome.survey = analyzer.survey(sample)
    return outcome
