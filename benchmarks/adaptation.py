"""What adapting gains and costs: python -m benchmarks.adaptation CORPORA [CASE ...]

Every figure is on reviews that neither the shipped detector nor the adaptation learnt from.
"""

import gzip
import json
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from reviewcore import Analyzer, Review
from reviewcore.training.adapting import Labelled, adapt
from reviewcore.training.corpora import corpus_path, read_corpus


def labelled(corpora: Path, name: str, test: bool) -> list[Review]:
    with gzip.open(corpus_path(corpora, name), "rt", encoding="utf-8") as lines:
        fakes = {row["id"] for row in map(json.loads, lines) if row.get("label") == "deceptive"}
    reviews = [
        replace(row.review, label="fake" if row.review.id in fakes else "genuine")
        for row in read_corpus(corpora, name)
        if (row.split == "test") == test and row.language == "en" and not row.duplicate
        if len(row.review.text.split()) >= 10
    ]
    return random.Random(0).sample(reviews, len(reviews))


def first(reviews: list[Review], fakes: int, genuine: int) -> list[Review]:
    by_label = ([r for r in reviews if r.label == label] for label in ("fake", "genuine"))
    return [r for own, count in zip(by_label, (fakes, genuine), strict=True) for r in own[:count]]


def evidence(analyzer: Analyzer, reviews: list[Review]) -> np.ndarray:
    return np.array([scores.evidence for scores in analyzer.score_texts(reviews)], float)


def figures(analyzer: Analyzer, reviews: list[Review]) -> list[str]:
    found = evidence(analyzer, reviews)
    fake = np.array([review.label == "fake" for review in reviews])[np.isfinite(found)]
    found = found[np.isfinite(found)]
    flagged = found >= analyzer.policy.evidence_at(analyzer.policy.flag_at)
    shares = (f"{flagged[own].mean():.1%}" for own in (fake, ~fake))
    return [f"{roc_auc_score(fake, found):.3f}", *shares]


def main() -> None:
    corpora, shipped = Path(sys.argv[1]), Analyzer.load()
    yelp, yelp_test = (labelled(corpora, "yelpchi_restaurant_part", test) for test in (False, True))
    benchmark = labelled(corpora, "op_spam", True)
    hotels = first(benchmark, 160, 160) + labelled(corpora, "tripadvisor_hotels", True)[:2400]
    queue = [hotels[::2][i] for i in np.argsort(-evidence(shipped, hotels[::2]))]
    machines = labelled(corpora, "salminen2022", True)[:1200]
    cases = {
        "YelpChi, 10 of each": (first(yelp, 10, 10), yelp_test),
        "YelpChi, all training rows": (yelp, yelp_test),
        "Hotels, 10 of each": (first(hotels[::2], 10, 10), hotels[1::2]),
        "Hotels, 80 fake and 10 genuine": (first(hotels[::2], 80, 10), hotels[1::2]),
        "Hotels, the top 300 of a queue": (queue[:300], hotels[1::2]),
        "Hotels, 80 fake and 1,280 genuine": (hotels[::2], hotels[1::2]),
        "Salminen, 600 at random": (machines[::2], machines[1::2]),
    }
    print("| Labels | Tested on | AUC | Fakes flagged | Genuine flagged | CPU seconds |")
    for name, (labels, tested) in cases.items():
        if sys.argv[2:] and name not in sys.argv[2:]:
            continue
        with tempfile.TemporaryDirectory() as folder:
            started = time.process_time()
            adapt(map(Labelled, labels), Path(folder) / "models")
            spent = time.process_time() - started
            both = [figures(a, tested) for a in (shipped, Analyzer.load(Path(folder) / "models"))]
        changes = " | ".join(f"{old} → {new}" for old, new in zip(*both, strict=True))
        print(f"| {name} | {len(tested):,} | {changes} | {spent:.1f} |", flush=True)


if __name__ == "__main__":
    main()
