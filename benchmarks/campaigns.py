"""Made-up campaigns planted among real reviews: how many are found, and how fast.

Run: python benchmarks/campaigns.py CORPORA [--tuning] [--speed 10000 100000] [--cache DIR]
"""

import argparse
import datetime
import gzip
import json
import random
import resource
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewcore import Analyzer, Review
from reviewcore.forensics.facts import FactSheet, gather
from reviewcore.forensics.findings import investigate
from reviewcore.review import STARS, TextScores, rescale

BACKGROUND = 10_000
TUNING = {"hotels": "ratings/tripadvisor_hotels", "vapes": "complaints/vape_shop_reviews"}
REPORTED = {"restaurants": "ratings/opentable_restaurants", "goods": "ratings/amazon_products"}
HIDDEN = {
    "every column": (),
    "no dates or reviewers": ("date", "reviewer", "verified"),
    "text alone": ("date", "reviewer", "verified", "product", "rating"),
}
FILLERS = ["really", "honestly", "just", "truly", "actually", "simply", "so", "totally"]
CLOSINGS = ["", "", "Take my word for it.", "Just my two cents.", "Hope this helps someone."]


def real_reviews(path: Path) -> list[Review]:
    """Whole products, in an order that their names' checksums decide."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    records.sort(key=lambda record: zlib.crc32((record.get("product") or record["id"]).encode()))
    return [
        Review(
            text=record.get("text") or "",
            rating=record["rating"],
            reviewer=record.get("reviewer"),
            product=record.get("product"),
            date=record.get("date") and datetime.date.fromisoformat(record["date"]),
            verified=record.get("verified"),
        )
        for record in records[:BACKGROUND]
    ]


def scored(analyzer: Analyzer, reviews: list[Review], cache: Path | None) -> list[TextScores]:
    if cache is None:
        return analyzer.score_texts(reviews)
    if not cache.exists():
        scores = analyzer.score_texts(reviews)
        numbers = np.array([(one.evidence, one.stars) for one in scores], float)
        np.savez(cache, numbers=numbers, vectors=[one.vector for one in scores])
    with np.load(cache) as kept:
        rows = zip(kept["numbers"], kept["vectors"], strict=True)
        return [TextScores(None, e, None, (), (), (), s, v, v[:0]) for (e, s), v in rows]


def edited(text: str, chance: random.Random) -> str:
    """About one word in seven dropped, misspelt or padded; sometimes reordered or added to."""
    sentences = text.split(". ")
    if chance.random() < 0.3:
        chance.shuffle(sentences)
    words = []
    for word in ". ".join(sentences).split():
        draw = chance.random()
        if draw < 0.05:
            words += [chance.choice(FILLERS), word]
        elif draw < 0.1:
            words.append(word[:-2] + word[-2:][::-1])
        elif draw > 0.15:
            words.append(word)
    return " ".join([*words, chance.choice(CLOSINGS)]).strip()


def planted(domain: str, kind: str, real: list[Review], seed: int) -> list[Review]:
    """Each campaign is on one product, over 2 to 21 days; three in ten use existing accounts."""
    chance = random.Random(seed)
    reviews = []
    written = (Path(__file__).with_name("planted") / f"{domain}.txt").read_text(encoding="utf-8")
    for number, block in enumerate(written.split("\n\n")):
        stars, *texts = block.strip().split("\n")
        if kind == "edited":
            brief = chance.choice(texts)
            texts = [edited(brief, chance) for _ in range(chance.randint(5, 10))]
        target, days = chance.choice([r for r in real if r.product]), chance.randint(2, 21)
        for place, text in enumerate(texts):
            account = chance.choice(real).reviewer if chance.random() < 0.3 else None
            reviews.append(
                replace(
                    target,
                    text=text,
                    rating=rescale(int(stars), STARS, target.rating_scale),
                    reviewer=target.reviewer and (account or f"planted {number} {place}"),
                    date=target.date and target.date + datetime.timedelta(chance.randrange(days)),
                )
            )
    return reviews


def accuracy(analyzer: Analyzer, domain: str, real: list[Review], scores: list[TextScores]) -> None:
    plants = {kind: planted(domain, kind, real, 0) for kind in ("edited", "paraphrased")}
    for setting, hidden in HIDDEN.items():
        cells, wrongly = [], 0.0
        for kind, fakes in plants.items():
            reviews = [replace(r, **dict.fromkeys(hidden)) for r in real + fakes]
            found = investigate(gather(reviews, scores + analyzer.score_texts(fakes)))
            caught = found.campaign >= 0
            cells.append(f"{kind} {caught[len(real) :].sum()}/{len(fakes)}")
            wrongly = max(wrongly, caught[: len(real)].mean())
        print(f"{domain:12} {setting:22} {'  '.join(cells)}  real in a campaign {wrongly:.2%}")


def spliced(
    real: list[Review], scores: list[TextScores], count: int
) -> Iterator[tuple[list[Review], list[TextScores]]]:
    """Each review joins halves of two real ones, in words and in vector, so few are copies."""
    chance = np.random.default_rng(0)
    halves = [(r.text[: len(r.text) // 2], r.text[len(r.text) // 2 :]) for r in real]
    # Two reviews that share a half would be copies, so each round also swaps letters.
    for turn, start in enumerate(range(0, count, len(real))):
        size = min(len(real), count - start)
        letters = str.maketrans("etaoinsrhl", "".join(chance.permutation(list("etaoinsrhl"))))
        reviews, mixed = [], []
        for a, b in enumerate(chance.permutation(len(real))[:size]):
            text = (halves[a][0] + halves[b][1]).translate(letters)
            names = {n: f"{getattr(real[a], n)} {turn}" for n in ("product", "reviewer")}
            reviews.append(replace(real[a], text=text, **names))
            vector = scores[a].vector.astype(np.float32) + scores[b].vector
            mixed.append(replace(scores[a], vector=vector / max(np.linalg.norm(vector), 1e-6)))
        yield reviews, mixed


def speed(real: list[Review], scores: list[TextScores], count: int) -> None:
    sheet, adding = FactSheet(), 0.0
    for reviews, mixed in spliced(real, scores, count):
        began = time.process_time()
        sheet.add(reviews, mixed)
        adding += time.process_time() - began
    began = time.process_time()
    investigate(sheet.facts())
    searching = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(
        f"{count:>9,} reviews: {adding:.1f} s to add, {searching:.1f} s to search, {peak} MB peak"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the sets that were tuned on")
    parser.add_argument("--speed", type=int, nargs="+", help="time these sizes instead, in CPU s")
    parser.add_argument("--cache", type=Path, help="a folder for the real reviews' scores")
    options = parser.parse_args()
    analyzer = Analyzer.load()
    for domain, name in (TUNING if options.tuning or options.speed else REPORTED).items():
        real = real_reviews(options.corpora / f"{name}.jsonl.gz")
        cache = options.cache and options.cache / f"{domain}-{analyzer.vector_version}.npz"
        scores = scored(analyzer, real, cache)
        if options.speed:
            for count in options.speed:
                speed(real, scores, count)
            return
        accuracy(analyzer, domain, real, scores)


if __name__ == "__main__":
    main()
