"""Ratings and aspects. Every review here is made up."""

import numpy as np
import pytest

from reviewcore import InputError, Review
from reviewcore.rating.estimates import best_guess, interval
from reviewcore.rating.ordinal import OrdinalNetwork
from reviewcore.rating.presets import PRESETS, known_aspect

GOOD, BAD = "Excellent, I love it and will buy it again.", "Terrible, it broke at once. Avoid."


def rate(analyzer, reviews):
    """The collection stage alone, since these reviews share a few texts."""
    texts = list({review.text for review in reviews})
    scores = dict(zip(texts, analyzer.score_texts([Review(text) for text in texts]), strict=True))
    collection = analyzer.collection()
    collection.add(reviews, [scores[review.text] for review in reviews])
    return list(collection.ratings())


def test_ratings_follow_the_text_on_the_files_scale(analyzer):
    good, bad = analyzer.analyze([Review(text, rating_scale=(1, 10)) for text in (GOOD, BAD)])
    assert 9 < good.text_rating <= 10 and 1 <= bad.text_rating < 3
    assert 9 < good.predicted_rating <= 10 and 1 <= bad.predicted_rating < 3


def test_given_aspects_move_the_predicted_rating_and_not_the_text_rating(analyzer):
    low, high = (
        analyzer.analyze(Review("It is fine.", aspects={"grip": score, "weight": score}))[0]
        for score in (1, 5)
    )
    assert low.text_rating == high.text_rating
    assert high.predicted_rating - low.predicted_rating > 2


@pytest.mark.parametrize(
    ("text", "preset"),
    [
        ("Nice mango flavor, smooth throat hit and big clouds at 40 watts.", "e-liquid"),
        ("This e-liquid tastes like strawberries but it ruins my coils in a week.", "e-liquid"),
        ("Our room was clean and the hotel is close to the station.", "hotel"),
        ("The waiter was slow but dinner was delicious, above all the scallops.", "restaurant"),
        ("This drill is sturdy and the battery charges fast.", "product"),
    ],
)
def test_a_pasted_review_gets_the_aspects_of_its_subject(analyzer, text, preset):
    [analysis] = analyzer.analyze(text)
    assert tuple(analysis.aspects) == PRESETS[preset].aspects
    assert all(1 <= a.low <= a.score <= a.high <= 5 for a in analysis.aspects.values())


def test_an_unrated_aspect_follows_the_sentences_about_it(analyzer):
    opening = "The flavor is pretty good. Shipping was on time. "
    endings = ("The throat hit is horrible and harsh.", "The throat hit is wonderful and smooth.")
    harsh, smooth = analyzer.analyze(
        [Review(opening + end, rating=4) for end in endings], preset="e-liquid"
    )
    assert harsh.aspects["throat hit"].score < smooth.aspects["throat hit"].score - 0.3
    assert harsh.aspects["throat hit"].mentioned is True
    assert harsh.aspects["cloud production"].mentioned is False


def test_an_unknown_preset_is_refused(analyzer):
    with pytest.raises(InputError, match="e-liquid, hotel"):
        analyzer.analyze(GOOD, preset="boats")


def test_a_preset_adds_only_the_aspects_that_the_file_lacks(analyzer):
    [analysis] = analyzer.analyze(Review(GOOD, aspects={"Flavour": 2}), preset="e-liquid")
    assert list(analysis.aspects) == ["Flavour", "throat hit", "value", "cloud production"]
    assert analysis.aspects["Flavour"].to_dict() == {"score": 2, "source": "given"}


@pytest.mark.parametrize("size", [150, 2_000])
def test_a_files_own_aspect_is_learnt_with_honest_intervals(analyzer, size):
    random = np.random.default_rng(0)
    grip = random.integers(1, 6, size)
    # The reverse of what the shipped prior expects, and out of ten.
    noise = (12 - 2 * grip + random.normal(0, 1, size)).round().clip(1, 10)
    reviews = [
        Review(
            GOOD,
            aspects={"grip": g} | ({"noise": n} if i % 4 else {}),
            aspect_scales={"noise": (1, 10)},
        )
        for i, (g, n) in enumerate(zip(grip.tolist(), noise.tolist(), strict=True))
    ]
    imputed = [ratings.aspects["noise"] for ratings in rate(analyzer, reviews)[::4]]
    score, low, high = np.array([(a.score, a.low, a.high) for a in imputed]).T
    assert {(a.source, a.scale) for a in imputed} == {("imputed", (1, 10))}
    assert np.abs(score - noise[::4]).mean() < 1.2
    assert 0.7 < ((low <= noise[::4]) & (noise[::4] <= high)).mean() < 0.95


def test_a_harsh_reviewers_other_reviews_lower_the_prediction(analyzer):
    reviews = [
        Review(GOOD, rating=3 if i % 7 == 0 else 5, reviewer=f"reviewer {i % 7}")
        for i in range(140)
    ]
    harsh, kind = (ratings.predicted_rating for ratings in rate(analyzer, reviews)[:2])
    assert harsh < 4 and kind > 4.7


def test_a_collection_of_one_rating_predicts_it(analyzer):
    ratings = rate(analyzer, [Review("It is fine.", rating=5)] * 400)
    assert all(r.predicted_rating > 4.8 for r in ratings)


def test_the_best_guess_has_the_least_expected_loss():
    levels, guesses = np.arange(1.0, 6), np.linspace(1, 5, 4001)
    probabilities = np.random.default_rng(0).dirichlet(np.full(5, 0.4), 200)
    gaps = np.abs(levels[:, None] - guesses)
    best = guesses[(probabilities @ (gaps + 0.5 * gaps**2)).argmin(1)]
    np.testing.assert_allclose(best_guess(probabilities, levels, 0.5), best, atol=1e-3)


def test_the_interval_leaves_a_tenth_on_each_side():
    low, high = interval(np.array([[0, 0.2, 0.6, 0.2, 0]]), np.arange(1.0, 6))
    assert (low[0], high[0]) == pytest.approx((2, 4))


@pytest.mark.parametrize(
    "name", ["Throat Hit", "throat_hit", "throatHitRating", "THROAT-HIT score"]
)
def test_an_aspect_is_known_however_it_is_spelt(name):
    assert known_aspect(name) == "throat hit"


def test_the_ordinal_networks_gradients_are_the_slopes_of_its_loss():
    random = np.random.default_rng(0)
    classes = random.integers(0, 5, 300)
    inputs = np.column_stack([classes + random.normal(1, 1, 300), random.normal(size=(300, 2))])
    network = OrdinalNetwork(inputs, classes + 1.0)
    network._weights = [weight + random.normal(0, 0.1, weight.shape) for weight in network._weights]

    def loss():
        return -np.log(network(inputs)[np.arange(300), classes]).mean()

    for weight, gradient in zip(network._weights, network.gradients(inputs, classes), strict=True):
        direction, before = random.normal(0, 1e-7, weight.shape), loss()
        weight += direction
        assert loss() - before == pytest.approx((gradient * direction).sum(), rel=1e-3)
