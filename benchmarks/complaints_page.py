"""Times the Complaints page on 100,000 scored reviews: python -m benchmarks.complaints_page [FILE]

The first reviews of FILE, by default the sample, are scored once. Their scores are then stored
many times over, under made-up products, reviewers and dates.
"""

import datetime
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.analyse_page import seconds_until
from reviewcore import Analyzer, Workspace, read_reviews
from reviewcore.sample import SAMPLE_PATH
from reviewcore.ui.complaints.dossier import dossier
from reviewcore.workspace import Collection
from reviewcore.workspace.complaints.overview import Overview, Subject
from reviewcore.workspace.complaints.own import Definition
from reviewcore.workspace.database import batches, column
from reviewcore.workspace.scores import store_scores
from tests.browser.launching import chromium, serving, settle

SCORED, STORED, PRODUCTS, REPEATS = 3_000, 100_000, 1_000, 5


def fill(workspace: Workspace, analyzer: Analyzer, file: Path) -> Collection:
    real = list(islice(read_reviews(file), SCORED))
    scores, draw = analyzer.score_texts(real), random.Random(0)
    picks = draw.choices(range(len(real)), k=STORED)
    products = draw.choices(range(PRODUCTS), [1 / (n + 10) for n in range(PRODUCTS)], k=STORED)
    reviews = (
        replace(
            real[pick],
            id=str(n),
            product=f"Made-up product {product}",
            brand=f"Made-up brand {product % 80}",
            reviewer=f"reviewer {draw.randrange(STORED)}",
            date=datetime.date(2022, 1, 1) + datetime.timedelta(draw.randrange(1000)),
        )
        for n, (pick, product) in enumerate(zip(picks, products, strict=True))
    )
    workspace.import_reviews(reviews, "Many")
    collection = workspace.collection("Many")
    with workspace.write() as sql:
        numbers = column(sql, "SELECT id FROM reviews ORDER BY id")
        for batch in batches(list(zip(numbers, picks, strict=True))):
            stored = {number: scores[pick] for number, pick in batch}
            store_scores(sql, collection.id, stored, analyzer.version, analyzer.vector_version)
        sql.execute("UPDATE jobs SET state = 'done'")
    return collection


def timed(name: str, work: Callable[[], object]) -> None:
    start, cpu = time.perf_counter(), time.process_time()
    work()
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu
    print(f"{wall * 1000:9,.0f} ms  {name} ({cpu * 1000:,.0f} ms of CPU)", flush=True)


def in_the_engine(collection: Collection) -> None:
    def everything() -> None:
        overview = Overview(collection)
        overview.ranking(), overview.rises(), overview.trend()
        overview.quotes(Subject(serious=True))

    timed("Counts, signals, rises, a trend and quotes", everything)
    timed("The same again", everything)
    overview = Overview(collection)
    print(f"{overview.count(Subject()):9,} reviewers have a complaint")
    largest = overview.names[overview.counts.reviews.argmax()]
    timed("Dossier of the largest product", lambda: dossier(overview, largest))


def in_a_browser(folder: Path) -> None:
    command = Path(sys.executable).with_name("reviewcore")
    opens, quotes = [], []
    with serving(command, folder) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(120_000)
        page.goto(server.url)
        page.get_by_role("button", name="Open the sample").click()
        for _ in range(1 + REPEATS):
            seconds_until(page, "body", "Click one to open", 0)
            start = time.perf_counter()
            page.get_by_role("link", name="Complaints").dispatch_event("click")
            opens.append(seconds_until(page, "body", "How the figures are made", start))
            page.locator("body.rc-listening").wait_for(state="attached")
            start = time.perf_counter()
            page.locator(".rc-ranking .rc-count").first.dispatch_event("click")
            quotes.append(seconds_until(page, "[role=dialog]", "Whole review", start))
            page.keyboard.press("Escape")
            page.get_by_role("dialog").wait_for(state="hidden")
            settle(page)
            page.get_by_role("link", name="Analyse").click()
    for name, seconds in {
        "First opening of the page": opens[0],
        f"Later openings, median of {REPEATS}": statistics.median(opens[1:]),
        f"A count's quotes, median of {REPEATS}": statistics.median(quotes[1:]),
    }.items():
        print(f"{seconds * 1000:9,.0f} ms  {name}")


def main(file: Path) -> None:
    analyzer = Analyzer.load()
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "workspace")) as workspace:
        collection = fill(workspace, analyzer, file)
        in_the_engine(collection)
        in_a_browser(Path(folder))
        metal = Definition("Metal", ["metallic taste"])
        timed("Adding an own category", lambda: collection.add_category(metal, analyzer))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLE_PATH)
