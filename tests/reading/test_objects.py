"""Reviews as Python callers make them. Every review here is made up."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reviewcore import InputError, Review, Workspace
from reviewcore.reading.objects import as_reviews
from reviewcore.writing import analysis_row

NAN = float("nan")
LEAKED = "The mango flavour was fine but the bottle leaked all over my bag."
HARSH = "Harsh on the throat, and it tasted burnt after two days of use."


@pytest.mark.parametrize("gap", [None, NAN, np.float32("nan"), pd.NA, pd.NaT])
def test_a_gap_is_missing_in_every_field(gap):
    names = ("id", "title", "rating", "reviewer", "product", "brand", "date", "verified", "label")
    odd = Review(gap, **dict.fromkeys(names, gap), aspects={"value": gap})
    assert list(as_reviews([odd, gap])) == [Review(""), Review("")]


def test_a_missing_rating_is_not_one_star(analyzer):
    def predicted(rating):
        reviews = [Review(LEAKED, rating=rating, reviewer="a"), Review(HARSH, reviewer="a")]
        return analyzer.analyze(reviews)[1].predicted_rating

    assert predicted(NAN) == predicted(None) != predicted(1)


def test_numbers_and_times_from_a_frame_are_stored_as_a_file_would_give_them(tmp_path):
    posted = pd.Timestamp("2024-03-05 10:00")
    odd = Review(LEAKED, id=0, rating=np.int64(4), reviewer=17.0, date=posted)
    with Workspace(tmp_path) as workspace:
        workspace.import_reviews([odd, HARSH], "Shop")
        workspace.import_reviews(pd.DataFrame({"text": ["Great"], "id": [7]}), "Shop")
        with pytest.raises(InputError, match="open_reviews"):
            workspace.import_reviews("reviews.csv", "Shop")
        assert [item.review for item in workspace.collection("Shop").items()] == [
            Review(LEAKED, id="0", rating=4, reviewer="17", date=datetime.date(2024, 3, 5)),
            Review(HARSH),
            Review("Great", id="7"),
        ]


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        (Review(LEAKED, rating=9), "Review 1: its rating of 9 is outside the scale 1-5"),
        (Review(LEAKED, rating="four"), "as a number"),
        (Review(LEAKED, aspects={"value": np.inf}), "aspect_scales"),
        (Review(LEAKED, rating_scale=(5, 1)), "low to high"),
        (Review(LEAKED, rating_scale=(3, 3)), "low to high"),
        (Review(LEAKED, rating_scale=()), "low to high"),
        (Review(LEAKED, date="03/04/2024"), "datetime.date"),
        (Review(LEAKED, label=1), "fake, genuine"),
        ({"text": LEAKED}, "not dict"),
        (Path("reviews.csv"), "read_reviews"),
        (np.array([[LEAKED, HARSH]]), "not a text"),
    ],
)
def test_what_cannot_be_meant_is_refused(given, advice):
    with pytest.raises(InputError, match=advice):
        list(as_reviews(given))


def test_a_frame_keeps_both_columns_of_one_name():
    [review] = as_reviews(pd.DataFrame([[LEAKED, "x", "y"]], columns=["text", "tag", "tag"]))
    assert list(review.extra.values()) == ["x", "y"]


def test_spellings_of_an_aspect_are_one_aspect_with_one_set_of_columns(analyzer):
    reviews = [Review(LEAKED, aspects={"Throat Hit": 4}), Review(HARSH, aspects={"throat_hit": 1})]
    rows = [analysis_row(analysis, flat=True) for analysis in analyzer.analyze(reviews)]
    assert [{k: v for k, v in row.items() if k.endswith(": score")} for row in rows] == [
        {"Throat Hit: score": 4},
        {"Throat Hit: score": 1},
    ]


def test_among_mixed_scales_an_aspect_is_imputed_on_the_reviews_own(analyzer):
    given = Review(LEAKED, aspects={"value": 4})
    _, five, ten = analyzer.analyze([given, Review(HARSH), Review(HARSH, rating_scale=(1, 10))])
    assert ten.aspects["value"].scale == (1, 10)
    expected = 1 + (five.aspects["value"].score - 1) * 9 / 4
    assert ten.aspects["value"].score == pytest.approx(expected, abs=0.05)
