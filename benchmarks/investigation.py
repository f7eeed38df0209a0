"""Times the job's search for copies and campaigns, and the three pages that show them.

Run: python -m benchmarks.investigation CORPORA [--reviews 100000] [--cache DIR] [--folder DIR]

The reviews are spliced from real ones, with their stored scores. A filled folder is used as it is.
"""

import argparse
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from streamlit.testing.v1 import AppTest

from benchmarks.campaigns import TUNING, real_reviews, scored, spliced
from benchmarks.workspace import SyntheticAnalyzer, timed
from reviewcore import Analyzer, Review, Workspace
from reviewcore.review import TextScores
from reviewcore.workspace import Collection, Filters
from reviewcore.workspace.evidence.recording import record
from reviewcore.workspace.steps import Work, rate, score_texts

PAGES = Path(__file__).parents[1] / "pages"


class StoredScores(SyntheticAnalyzer):
    def __init__(self, real: Analyzer, scores: list[TextScores]) -> None:
        super().__init__()
        self.policy, self.vector_version, self.scores = real.policy, real.vector_version, scores

    def score_texts(self, batch: Sequence[Review]) -> list[TextScores]:
        return [self.scores[int(review.id or 0)] for review in batch]


def fill(workspace: Workspace, corpora: Path, count: int, cache: Path | None) -> None:
    analyzer, real = Analyzer.load(), real_reviews(corpora / f"{TUNING['hotels']}.jsonl.gz")
    cache = cache and cache / f"hotels-{analyzer.vector_version}.npz"
    rounds = list(spliced(real, scored(analyzer, real, cache), count))
    reviews = (review for own, _ in rounds for review in own)
    workspace.import_reviews((replace(r, id=str(n)) for n, r in enumerate(reviews)), "Hotels")
    stored: Any = StoredScores(analyzer, [one for _, own in rounds for one in own])
    hotels = workspace.collection("Hotels")
    work = Work(hotels, stored)
    list(score_texts(work))
    timed("the job's step", lambda: list(record(hotels, stored.version)), 1)
    list(rate(work))
    hotels.cancel_scoring()


def measure(hotels: Collection) -> None:
    product, top = next(iter(hotels.products())), hotels.queue().items[0]
    views = {
        "Explore": ("explore", {}),
        "Explore, from a review": ("explore", {"like": str(top.number)}),
        "Campaigns": ("campaigns", {}),
        "Products": ("products", {}),
        "Products, the largest": ("products", {"product": product}),
        "Products, a reviewer": ("products", {"reviewer": top.review.reviewer or ""}),
    }
    for name, (file, parameters) in views.items():
        page = AppTest.from_file(PAGES / f"{file}.py", default_timeout=600)
        page.query_params.update(parameters)
        timed(f"{name}: first", page.run, 1)
        timed(f"{name}: again", page.run, 3)
        assert not page.exception, page.exception
    timed("every product's figures", hotels.evidence.standings, 3)
    for name, filters in (
        ("one star", Filters(stars=[1])),
        ("a product", Filters(products=[product])),
    ):
        timed(f"search within {name}", lambda f=filters: hotels.look_alikes(top.number, 48, f), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--reviews", type=int, default=100_000)
    parser.add_argument("--cache", type=Path, help="a folder for the real reviews' scores")
    parser.add_argument("--folder")
    options = parser.parse_args()
    print(f"{'milliseconds':<46}{'median':>12}{'worst':>12}{'CPU':>12}")
    with tempfile.TemporaryDirectory() as scratch, Workspace(options.folder or scratch) as store:
        os.environ["REVIEWCORE_WORKSPACE"] = str(store.folder)
        if not store.collections():
            fill(store, options.corpora, options.reviews, options.cache)
        measure(store.collection("Hotels"))


if __name__ == "__main__":
    main()
