"""Times the workspace on made-up reviews with synthetic scores, stored through the real code.

    python benchmarks/workspace.py [--reviews 1000000] [--folder DIR]

A folder that is already filled is measured again as it is.
"""

import argparse
import datetime
import io
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from reviewcore.review import AspectScore, Policy, Ratings, Review, Sentence, TextScores
from reviewcore.workspace import AUDIT, ESCALATED, EVERYTHING, Collection, Filters, Workspace

WORDS_A_REVIEW, VOCABULARY, VECTOR_SIZE = 60, 50_000, 256
FIRST_DAY = datetime.date(2020, 1, 1)


def reviews(count: int) -> Iterator[Review]:
    """Words and products follow Zipf's law: "w1" is in nearly every review."""
    random = np.random.default_rng(0)
    vocabulary = np.array([f"w{rank}" for rank in range(VOCABULARY + 1)], object)
    for start in range(0, count, 1000):
        ranks = (VOCABULARY ** random.random((1000, WORDS_A_REVIEW))).astype(int)
        draws = random.random((1000, 4)).tolist()
        for n, words, (a, b, c, d) in zip(range(start, count), ranks, draws, strict=False):
            yield Review(
                " ".join(vocabulary[words]),
                id=f"R{n}",
                rating=1.0 + int(5 * a**0.5),
                reviewer=f"reviewer {int(b * n / 3)}",
                product=f"product {int(5000**c)}",
                date=FIRST_DAY + datetime.timedelta(int(d * 1800)),
            )


class SyntheticAnalyzer:
    """Gives random scores at no cost, so that what is timed is the store."""

    version = vector_version = "synthetic"
    policy = Policy(flag_at=0.6, unsure_at=0.3)

    def __init__(self) -> None:
        self.random, self.added = np.random.default_rng(1), 0

    def score_texts(self, batch: Sequence[Review]) -> list[TextScores]:
        vectors = self.random.standard_normal((len(batch), VECTOR_SIZE), np.float32)
        vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
        sentences = tuple(Sentence(n * 50, n * 50 + 49, 0.25, 0.125) for n in range(4))
        signs = ("The wording resembles reviews written for hire.",)
        return [
            TextScores("too_short", None, None, sentences, (), (), 4.0, vector, vector[:32])
            if self.random.random() < 0.2
            else TextScores(None, evidence, 0.0, sentences, signs, signs, 4.0, vector, vector[:32])
            for evidence, vector in zip(self.random.normal(-2, 2, len(batch)), vectors, strict=True)
        ]

    def collection(self, preset: str | None) -> "SyntheticAnalyzer":
        self.added = 0
        return self

    def add(self, batch: Sequence[Review], scores: Sequence[TextScores]) -> None:
        self.added += len(batch)

    def ratings(self) -> Iterator[Ratings]:
        aspects = dict.fromkeys(("value", "quality"), AspectScore(4.1, "imputed", low=3, high=5))
        return (Ratings(4.2, aspects) for _ in range(self.added))


def timed(name: str, task: Callable[[], Any], repeats: int = 5) -> None:
    wall, cpu = [], []
    for _ in range(repeats):
        began = time.perf_counter(), time.process_time()
        task()
        wall.append((time.perf_counter() - began[0]) * 1000)
        cpu.append((time.process_time() - began[1]) * 1000)
    figures = statistics.median(wall), max(wall), statistics.median(cpu)
    print(f"{name:<46}" + "".join(f"{figure:>12,.1f}" for figure in figures), flush=True)


def fill(workspace: Workspace, count: int) -> None:
    timed("make up the reviews (part of each import)", lambda: sum(1 for _ in reviews(count)), 1)
    timed("import", lambda: workspace.import_reviews(reviews(count), "Shop"), 1)
    shop = workspace.collection("Shop")
    analyzer: Any = SyntheticAnalyzer()
    timed("store scores and ratings", lambda: shop.score(analyzer), 1)
    timed(
        "import a 1% larger export",
        lambda: workspace.import_reviews(reviews(count + count // 100), "Shop"),
        1,
    )
    shop.score(analyzer)
    refs = shop.freeze(Filters(verdicts=["flag"]))
    timed(
        f"remove {len(refs[::2]):,} at once",
        lambda: shop.decide_many(refs[::2], "remove", reason="fake"),
        1,
    )
    shop.decide_many(refs[1::10], "escalate")


def open_queue(workspace: Workspace) -> None:
    with Workspace(workspace.folder) as fresh:
        fresh.collection("Shop").queue()


def measure(workspace: Workspace, shop: Collection) -> None:
    day, undecided = FIRST_DAY + datetime.timedelta(900), {"statuses": ["open"]}
    timed("open the workspace and its queue", lambda: open_queue(workspace))
    timed("page 400", lambda: shop.queue(page=400))
    timed("draw an audit sample", shop.draw_audit, 1)
    filters: dict[str, dict[str, Any]] = {
        "largest product": {"products": ["product 1"]},
        "three products": {"products": ["product 1", "product 2", "product 4000"]},
        "one star": {"stars": [1]},
        "one day": {"since": day, "until": day},
        "dates that match nothing": {"until": datetime.date(2000, 1, 1)},
        **{f"verdict {v}": {"verdicts": [v]} for v in ("flag", "unsure", "clear", "not_assessed")},
        "reviewer": {"reviewer": "reviewer 7"},
        "rare word": {"words": "w40000"},
        "word in 1% of reviews": {"words": "w600"},
        "word in 17%": {"words": "w30"},
        "word in 98%": {"words": "w1"},
        "two common words": {"words": "w2 w3"},
        "phrase of the two commonest words": {"words": '"w1 w2"'},
        "word, stars and dates": {"words": "w30", "stars": [1, 2], "since": day},
    }
    views = {name: Filters(**undecided, **chosen) for name, chosen in filters.items()}
    views |= {"any status": EVERYTHING, "escalated": ESCALATED, "audit": AUDIT}
    views["reason"] = Filters(reasons=["fake"])
    for name, view in views.items():
        timed(f"filter: {name}", lambda view=view: shop.queue(view))
    items = shop.queue().items
    number, entries = items[0].number, []
    timed("decide", lambda: entries.append(shop.decide(items.pop().ref, "keep")), 20)
    timed("undo", lambda: shop.undo(entries.pop().id), 20)
    timed("history", lambda: workspace.history(shop))
    timed("reviewer's other reviews", lambda: shop.other_reviews(number))
    timed("summary", shop.summary)
    timed("products", shop.products)
    timed("suppression check", shop.suppression)
    timed("look-alikes, first call", lambda: shop.look_alikes(number), 1)
    timed("look-alikes", lambda: shop.look_alikes(number))
    timed("export the escalated as CSV", lambda: shop.export(io.BytesIO(), "csv", ESCALATED), 1)
    reviewer = items[0].review.reviewer or ""
    timed("erase a reviewer", lambda: workspace.erase_reviewer(reviewer), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--folder")
    options = parser.parse_args()
    print(f"{'milliseconds':<46}{'median':>12}{'worst':>12}{'CPU':>12}")
    with (
        tempfile.TemporaryDirectory() as scratch,
        Workspace(options.folder or scratch) as workspace,
    ):
        if not workspace.collections():
            fill(workspace, options.reviews)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"peak memory while filling: {peak:,.0f} MB")
        shop = workspace.collection("Shop")
        measure(workspace, shop)
        print(f"{shop.count():,} reviews in {workspace.path.stat().st_size / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
