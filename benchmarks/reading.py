"""Reading and writing speed and memory for each format, on made-up reviews.

Run: python benchmarks/reading.py [--rows 100000]
Each step runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import datetime
import gzip
import json
import multiprocessing
import random
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reviewcore.reading import open_reviews
from reviewcore.writing import FORMATS, write_rows

WORDS = 'the flavor was smooth, but the bottle leaked after two days and "support" never wrote back'


def made_up_rows(count: int) -> Iterator[dict[str, Any]]:
    """A shop's own layout, so that every column has to be recognised."""
    dice = random.Random(0)
    texts = [" ".join(dice.choices(WORDS.split(), k=dice.randint(5, 120))) for _ in range(5000)]
    for number in range(count):
        yield {
            "review_id": f"r{number}",
            "customer_name": f"Customer {dice.randrange(count)}",
            "email": f"c{number}@example.com",
            "product_title": f"Liquid {dice.randrange(500)}",
            "stars": dice.randint(1, 5),
            "throat_hit": dice.choice([None, 2, 3, 4, 5]),
            "helpful_votes": dice.randrange(4),
            "created_at": datetime.date(2020, 1, 1) + datetime.timedelta(dice.randrange(1500)),
            "body": dice.choice(texts),
        }


def write(path: Path, count: int) -> None:
    write_rows(made_up_rows(count), path)


def read(path: Path, count: int) -> None:
    found = sum(1 for review in open_reviews(path) if review.rating and review.date)
    if found != count:
        raise SystemExit(f"{path.name}: read {found} whole reviews of {count}.")


def preview(path: Path, count: int) -> None:
    open_reviews(path).preview(5)


def timed(step: Callable[[Path, int], None], path: Path, count: int) -> tuple[float, float]:
    """Processor seconds and peak megabytes."""
    start = time.process_time()
    step(path, count)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def write_other_formats(folder: Path, count: int) -> None:
    with (folder / "r.csv").open("rb") as plain, gzip.open(folder / "r.csv.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    with (folder / "r.json").open("w") as listed, (folder / "r.xml").open("w") as feed:
        feed.write("<reviews>\n")
        for number, row in enumerate(made_up_rows(count)):
            listed.write((",\n" if number else "[") + json.dumps(row, default=str))
            cells = "".join(f"<{k}>{escape(str(v or ''))}</{k}>" for k, v in row.items())
            feed.write(f"<review>{cells}</review>\n")
        listed.write("]")
        feed.write("</reviews>")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    count = parser.parse_args().rows
    processes = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with tempfile.TemporaryDirectory() as scratch, processes:
        folder = Path(scratch)
        written = {f: processes.apply(timed, (write, folder / f"r.{f}", count)) for f in FORMATS}
        write_other_formats(folder, count)
        print(f"{count:,} reviews, in processor time. Writing includes making the rows up.\n")
        print("| Format | Preview ms | Read rows/s | Read MB | Write rows/s | Write MB |")
        print("|---|--:|--:|--:|--:|--:|")
        for format in (*FORMATS, "csv.gz", "json", "xml"):
            path = folder / f"r.{format}"
            first, _ = processes.apply(timed, (preview, path, count))
            seconds, peak = processes.apply(timed, (read, path, count))
            line = f"| {format} | {first * 1000:,.0f} | {count / seconds:,.0f} | {peak:,.0f} |"
            if format in written:
                seconds, peak = written[format]
                print(f"{line} {count / seconds:,.0f} | {peak:,.0f} |")
            else:
                print(f"{line} | |")


if __name__ == "__main__":
    main()
