"""What the complaint head adds to scoring, and the speed of an own category and of signals.

Run as `python benchmarks/complaints.py [FILE]`. Times are CPU seconds.
"""

import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import reviewcore.sample
from reviewcore import Analyzer, read_reviews
from reviewcore.complaints.own import OwnCategory
from reviewcore.complaints.signals import find_signals
from reviewcore.complaints.tally import tally

SAMPLE = Path(reviewcore.sample.__file__).with_name("e_liquid_reviews.csv")
SCORED, MANY = 2_000, 100_000


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main(path: Path) -> None:
    many = list(islice(cycle(read_reviews(path)), MANY))
    some, full = many[:SCORED], Analyzer.load()
    plain = Analyzer(full.encoder, full.rating, full.detector)
    pairs = [
        (seconds(lambda: plain.score_texts(some)), seconds(lambda: full.score_texts(some)))
        for _ in range(4)
    ]
    without, whole = map(min, zip(*pairs, strict=True))
    added = whole / without - 1
    print(f"Text stage, {SCORED:,} reviews: {whole:.2f} s, complaints add {added:.0%}")

    own = OwnCategory(full.finder, "Metal", ["metallic taste", "It gave me the hiccups"])
    print(f"Own category, {MANY:,} reviews: {seconds(lambda: list(own.find(many))):.2f} s")

    found = list(zip(some, (scores.complaints for scores in full.score_texts(some)), strict=True))
    ranked = seconds(lambda: list(find_signals(tally(islice(cycle(found), MANY))).rows()))
    print(f"Tally and signals, {MANY:,} reviews: {ranked:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLE)
