"""A set of reviews that is scored in the background and kept in memory."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from reviewcore.deception.survey import Survey
from reviewcore.review import Analysis, InputError, Policy, Review
from reviewcore.ui import engine
from reviewcore.ui.jobs import Job, Report
from reviewcore.ui.results_table import review_frame, with_verdicts

MAX_REVIEWS = 200_000


class Results:
    """The text is scored once. A preset refits only the ratings, and a base rate costs nothing."""

    def __init__(self, reviews: Iterable[Review], preset: str | None) -> None:
        #: Keys the widgets and caches that belong to these results.
        self.token = secrets.token_hex(6)
        self.reviews = reviews
        self.scoring = Job(lambda report: _analyse(reviews, preset, report))
        self._by_preset = {preset: self.scoring}
        self._frames: dict[str | None, pd.DataFrame] = {}

    def watch(self, preset: str | None) -> list[Analysis]:
        """The analyses for a preset, behind a progress bar if they are not ready."""
        self.scoring.watch()
        if preset not in self._by_preset:
            self._by_preset[preset] = Job(lambda report: self._rate(preset, report))
        return self._by_preset[preset].watch()

    def frame(self, preset: str | None, policy: Policy) -> pd.DataFrame:
        """The table of analyses that `watch` has returned."""
        if preset not in self._frames:
            self._frames[preset] = review_frame(self._by_preset[preset].result())
        return with_verdicts(self._frames[preset], policy)

    def _rate(self, preset: str | None, report: Report) -> list[Analysis]:
        report("Estimating aspects", 0.5)
        analyses = self.scoring.result()
        collection = engine.analyzer().collection(preset)
        collection.add([a.review for a in analyses], [a.scores for a in analyses])
        rated = zip(analyses, collection.ratings(), strict=True)
        return [replace(analysis, ratings=ratings) for analysis, ratings in rated]

    @cached_property
    def survey(self) -> Survey | None:
        return engine.analyzer().survey(analysis.scores for analysis in self.scoring.result())

    @cached_property
    def _vectors(self) -> np.ndarray:
        return np.stack([analysis.scores.vector for analysis in self.scoring.result()])

    def nearest(self, to: Analysis, k: int, own_row: int | None) -> list[tuple[int, float]]:
        """Rows and similarities, closest first. `own_row` is the row of `to`, if it has one."""
        from reviewcore.forensics.neighbours import nearest

        exclude = None if own_row is None else np.array([own_row])
        rows, similarities = nearest(to.scores.vector[None], self._vectors, k, exclude)
        pairs = zip(rows[0].tolist(), similarities[0].tolist(), strict=True)
        return [(row, similarity) for row, similarity in pairs if row >= 0]


def under(policy: Policy, analyses: Iterable[Analysis]) -> Iterator[Analysis]:
    return (replace(analysis, policy=policy) for analysis in analyses)


def _analyse(source: Iterable[Review], preset: str | None, report: Report) -> list[Analysis]:
    reviews: list[Review] = []
    for review in source:
        if len(reviews) == MAX_REVIEWS:
            raise InputError(
                f"This page takes up to {MAX_REVIEWS:,} reviews at once. "
                "Score a larger file in a terminal: reviewcore score FILE -o scores.csv"
            )
        if len(reviews) % 1000 == 0:
            report(f"Reading: {len(reviews):,} reviews so far", 0)
        reviews.append(review)
    if not reviews:
        raise InputError("There are no reviews here. Check that the file has rows with text.")

    def progress(done: int, _total: int | None) -> None:
        total = len(reviews)
        stage = f"Scored {done:,} of {total:,} reviews" if done < total else "Estimating ratings"
        report(stage, 0.95 * done / total)

    report("Loading the models", 0)
    analyzer = engine.analyzer()
    progress(0, None)
    return analyzer.analyze(reviews, preset=preset, progress=progress)


_sample: Results | None = None


def sample_results() -> Results:
    """The made-up sample. It is the same for every user, so they share one scoring of it."""
    from reviewcore.reading import open_reviews
    from reviewcore.sample import SAMPLE_PATH

    global _sample
    if _sample is None or _sample.scoring.failed:
        _sample = Results(open_reviews(SAMPLE_PATH), None)
    return _sample
