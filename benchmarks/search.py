"""Search and the map on made-up vectors: speed, and recall against a search in double precision.

Run: python benchmarks/search.py [--rows 1000000]
"""

import argparse
import time

import numpy as np

from reviewcore.forensics.layout import lay_out
from reviewcore.forensics.search import SearchIndex

SIZE, TOPICS, QUERIES, CHUNK = 128, 500, 20, 50_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    count = parser.parse_args().rows
    chance = np.random.default_rng(0)
    topics = chance.standard_normal((TOPICS, SIZE), np.float32)

    def made_up(rows: int) -> np.ndarray:
        noise = chance.standard_normal((rows, SIZE), np.float32)
        return (topics[chance.integers(TOPICS, size=rows)] + noise).astype(np.float16)

    chunks = [made_up(min(CHUNK, count - start)) for start in range(0, count, CHUNK)]
    queries, index = made_up(QUERIES), SearchIndex()
    began = time.process_time()
    for chunk in chunks:
        index.add(chunk)
    print(f"Index of {count:,}: {time.process_time() - began:.2f} s")

    exact = np.hstack(
        [queries @ c.T / np.linalg.norm(c, axis=1) for c in (c.astype(float) for c in chunks)]
    )
    for share in (1, 0.5, 0.09, 0.001):
        allowed = chance.random(count) < share
        times, recalls = [], []
        for query, scores in zip(queries, exact, strict=True):
            began = time.process_time()
            hits = index.search(query, 10, None if share == 1 else allowed)
            times.append(1000 * (time.process_time() - began))
            best = np.argpartition(np.where(allowed, -scores, np.inf), 10)[:10]
            recalls.append(np.isin(best, [hit.row for hit in hits]).mean())
        print(
            f"Filter passing {share:6.1%}: median {np.median(times):.0f} ms of CPU, "
            f"worst {max(times):.0f} ms, recall@10 {np.mean(recalls):.3f}"
        )
    vectors = np.concatenate(chunks)
    began = time.process_time()
    shown = lay_out(vectors).rows
    print(f"Map of {len(shown):,}: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    main()
