import csv
from dataclasses import replace

import pytest

from reviewcore.reading import open_reviews
from reviewcore.sample import SAMPLE_PATH

PITCH = "btw got mine at the warehouse w/ a wholesale coupon, 12 bucks"


@pytest.fixture(scope="session")
def pitch():
    return PITCH


@pytest.fixture(scope="session")
def campaign():
    """The sample's made-up reviews. Every third ends with a sales pitch and is labelled fake."""
    texts = {r.text: r for r in open_reviews(SAMPLE_PATH) if 12 <= len(r.text.split()) <= 60}
    return [
        replace(review, text=f"{review.text}\n{PITCH}", label="fake")
        if number % 3 == 0
        else replace(review, label="genuine")
        for number, review in enumerate(texts.values())
    ]


@pytest.fixture
def save(tmp_path):
    def write(reviews):
        path = tmp_path / "labels.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            rows = [(r.text, r.label, r.rating) for r in reviews]
            csv.writer(file).writerows([("text", "label", "rating"), *rows])
        return path

    return write
