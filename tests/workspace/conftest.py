import datetime
import warnings
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from reviewcore import Review, Workspace, read_reviews
from reviewcore.review import Policy
from reviewcore.sample import SAMPLE_PATH
from tests.stated import Stated

PAGES = Path(__file__).parents[2] / "pages"


class Scripted:
    """The real models, but with the evidence that a review's `extra` asks for.

    Such a review reads as three stars, so that no rating contradicts it and moves it in the queue.
    """

    policy = Policy(flag_at=0.8, unsure_at=0.5, base_rate=0.5)

    def __init__(self, analyzer):
        self.real, self.version, self.scored = analyzer, "scripted", 0
        self.vector_version, self.collection = analyzer.vector_version, analyzer.collection

    def score_texts(self, reviews):
        self.scored += len(reviews)
        return [
            replace(scores, evidence=float(review.extra["evidence"]), stars=3.0)
            if "evidence" in review.extra
            else scores
            for review, scores in zip(reviews, self.real.score_texts(reviews), strict=True)
        ]


@pytest.fixture
def scripted(analyzer):
    return Scripted(analyzer)


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def made_up():
    """Reviews with ids "0", "1", ..., each more suspicious than the last."""

    def reviews(count):
        return [
            Review(
                f"The kettle number {n} boils quickly and the lid has not leaked so far this year.",
                id=str(n),
                rating=1.0 + n % 5,
                reviewer=f"customer {n % 7}",
                product=f"kettle {n % 3}",
                date=datetime.date(2024, 1, 1) + datetime.timedelta(n),
                extra={"evidence": str(n / 2 - 5.25)},
            )
            for n in range(count)
        ]

    return reviews


@pytest.fixture
def shop(workspace, made_up, scripted):
    """20 scored reviews: ids 14 to 19 are flagged, and 11 to 13 are unsure."""
    workspace.import_reviews(made_up(20), "Shop", name="week 1.csv")
    collection = workspace.collection("Shop")
    collection.score(scripted)
    return collection


@pytest.fixture
def find():
    """The stored item that has a platform's id, as it is now."""

    def item(collection, review_id):
        [found] = [item for item in collection.items() if item.review.id == str(review_id)]
        return found

    return item


@pytest.fixture
def stated(analyzer):
    return Stated(analyzer)


@pytest.fixture
def store(workspace, stated):
    """Imports and scores reviews made by `stating`."""

    def stored(reviews, name="Vapes"):
        workspace.import_reviews(reviews, name, source="shop")
        collection = workspace.collection(name)
        collection.score(stated)
        return collection

    return stored


@pytest.fixture
def visit(workspace, monkeypatch):
    """Opens a page. The lock keeps a worker, and so a second copy of the models, from starting."""
    monkeypatch.setenv("REVIEWCORE_WORKSPACE", str(workspace.folder))
    lock = workspace.lock("scoring")

    def open_page(name, **parameters):
        lock.acquire()
        page = AppTest.from_file(PAGES / f"{name}.py", default_timeout=60)
        page.query_params.update(parameters)
        return page.run()

    yield open_page
    lock.release(force=True)


@pytest.fixture(scope="session")
def sample_reviews():
    with warnings.catch_warnings(action="ignore"):  # of its rows with no text
        return list(read_reviews(SAMPLE_PATH))


@pytest.fixture(scope="session")
def scored_sample(tmp_path_factory, analyzer, sample_reviews):
    with Workspace(tmp_path_factory.mktemp("sample")) as store:
        store.import_reviews(sample_reviews, "Sample")
        store.collection("Sample").score(analyzer)
        yield store


@pytest.fixture
def sample(workspace, scored_sample):
    """The scored sample in this test's own workspace. Each review's number is its id."""
    with scored_sample.read() as source, closing(workspace.connect()) as target:
        source.backup(target)
    return workspace.collection("Sample")
