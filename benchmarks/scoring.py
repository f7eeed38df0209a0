"""Scoring speed and memory, beside MiniLM on the same reviews and cores.

    python -m benchmarks.scoring FILE [--whole]

MiniLM is timed if sentence-transformers is installed. `--whole` also runs `reviewcore score` on
all of FILE.
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from reviewcore import Analyzer, read_reviews

COMMAND = Path(sys.executable).with_name("reviewcore")
ENGINE_REVIEWS, MINILM_REVIEWS, PASTED_REVIEWS = 4_000, 300, 100


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def score(source: str, text: str | None = None) -> float:
    command = [COMMAND, "score", source]
    return seconds(
        subprocess.run, command, input=text, text=True, stdout=subprocess.DEVNULL, check=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--whole", action="store_true")
    arguments = parser.parse_args()

    # Before this process grows: a child's peak memory counts what it was forked from.
    print(f"Cores: {os.cpu_count()}")
    print(f"One review from a cold start: {score('-', 'A made-up review of a kettle.'):.1f} s")
    if arguments.whole:
        whole = score(arguments.file)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    reviews = read_reviews(arguments.file)
    if arguments.whole:
        print(
            f"reviewcore score: {len(reviews):,} reviews in {whole:.0f} s, "
            f"{len(reviews) / whole:,.0f} a second, in {peak:,.0f} MB"
        )

    chosen = random.Random(0).sample(reviews, min(ENGINE_REVIEWS, len(reviews)))
    texts = [review.text for review in chosen]
    analyzer = Analyzer.load()
    analyzer.analyze(texts[-500:])
    pasted = sorted(1000 * seconds(analyzer.analyze, text) for text in texts[:PASTED_REVIEWS])
    print(
        f"One review, warm: median {statistics.median(pasted):.0f} ms, slowest {pasted[-1]:.0f} ms"
    )
    rate = len(chosen) / seconds(analyzer.analyze, chosen)
    print(f"Analyzer.analyze: {rate:,.0f} reviews a second")

    if find_spec("sentence_transformers"):
        from sentence_transformers import SentenceTransformer

        peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
        peer.encode(texts[-32:])
        some = texts[:MINILM_REVIEWS]
        peer_rate = len(some) / seconds(peer.encode, some)
        print(f"MiniLM: {peer_rate:,.0f} reviews a second. Ratio: {rate / peer_rate:.1f}")


if __name__ == "__main__":
    main()
