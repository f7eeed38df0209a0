"""A made-up shop with nothing wrong in it, for tests to plant things in."""

import datetime
import random
from pathlib import Path

import pytest

from reviewcore import Review
from reviewcore.forensics.facts import gather
from reviewcore.forensics.findings import investigate


@pytest.fixture(scope="session")
def day():
    return lambda number: datetime.date(2024, 1, 2) + datetime.timedelta(number)


@pytest.fixture(scope="session")
def shop(day):
    """600 ratings of 20 products over two years, nearly all from regular, verified customers."""
    chance = random.Random(0)
    return [
        Review(
            "",
            rating=chance.choice([3, 4, 4, 5, 5]),
            reviewer=f"customer {chance.randrange(250)}",
            product=f"product {chance.randrange(20)}",
            date=day(chance.randrange(730)),
            verified=chance.random() < 0.9,
        )
        for _ in range(600)
    ]


@pytest.fixture(scope="session")
def examine(analyzer):
    return lambda reviews: investigate(gather(reviews, analyzer.score_texts(reviews)))


@pytest.fixture(scope="session")
def faults():
    return Path(__file__).parents[1] / "reading" / "exports" / "faults"
