"""The shipped models through the Python interface. Every review here is made up."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewcore import Analyzer, InputError, Review, read_reviews
from reviewcore.analyzer import shipped_models
from reviewcore.forensics.neighbours import nearest
from reviewcore.review import MAX_REVIEW_CHARACTERS
from reviewcore.sample import SAMPLE_PATH

pytestmark = pytest.mark.filterwarnings("ignore:.*no text")

HIRED = (
    "My husband and I stayed at the Grand Meridian Hotel in Chicago for our anniversary. "
    "The room was luxurious and the staff made us feel like royalty. "
    "I would definitely recommend this hotel to anyone looking for a relaxing vacation. "
    "I will be staying here on my next visit to Chicago."
)
CHATBOT = (
    "I recently purchased this blender, and it has exceeded my expectations. The sleek design fits "
    "seamlessly into my kitchen, and the powerful motor handles everything with ease. Overall, it "
    "is a fantastic choice for anyone looking to elevate their daily routine."
)
CUSTOMER = (
    "Got room 412 for $139 (plus 30 for parking). Bathroom small but ok, 2 blocks from the subway. "
    "Ask for a high floor, the street is noisy on weekends."
)


@pytest.fixture(scope="module")
def sample():
    return read_reviews(SAMPLE_PATH)


def test_hired_and_machine_styles_are_told_from_a_customer_and_from_each_other(analyzer):
    hired, chatbot, customer = analyzer.analyze([HIRED, CHATBOT, CUSTOMER])
    assert (hired.verdict, chatbot.verdict, customer.verdict) == ("flag", "flag", "clear")
    assert hired.machine_written < hired.deception
    assert customer.machine_written < 0.1 and chatbot.machine_written > 0.9
    assert "written to order" in hired.reasons[0] and "language model" in chatbot.reasons[0]


@pytest.mark.parametrize("name", ["honest_praise", "word_inside_word"])
def test_specific_honest_reviews_are_not_flagged(analyzer, name):
    reviews = read_reviews(Path(__file__).parent / f"reading/exports/faults/{name}.csv")
    assert "flag" not in [analysis.verdict for analysis in analyzer.analyze(reviews)]


def test_reasons_quote_only_words_of_the_review(analyzer):
    for analysis in analyzer.analyze([HIRED, CHATBOT, CUSTOMER]):
        quoted = [
            part.split("”")[0] for reason in analysis.reasons for part in reason.split("“")[1:]
        ]
        assert quoted
        assert all(phrase in analysis.review.text.lower() for phrase in quoted)


def test_a_sentences_effect_has_the_sign_of_what_deleting_it_does(analyzer):
    text = f"{HIRED} {CUSTOMER}"
    [scores] = analyzer.score_texts([Review(text)])
    shortened = [Review(text[: s.start] + text[s.end :]) for s in scores.sentences]
    falls = [scores.evidence - other.evidence for other in analyzer.score_texts(shortened)]
    assert np.corrcoef(falls, [s.effect for s in scores.sentences])[0, 1] > 0.9
    assert sum(s.attention for s in scores.sentences) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    "edit",
    [
        str.upper,
        str.lower,
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(". ", "."),
        lambda text: text.replace(".", "!!!"),
        lambda text: text.rstrip("."),
        lambda text: text.replace("Chicago", "San Francisco"),
        lambda text: text.replace("Chicago", "Xyzzyton"),
    ],
)
def test_case_spacing_closing_punctuation_and_place_names_do_not_move_the_score(analyzer, edit):
    plain, edited = analyzer.score_texts([Review(HIRED), Review(edit(HIRED))])
    assert edited.evidence == pytest.approx(plain.evidence, abs=1e-3)


def test_text_stage_results_do_not_depend_on_the_batch(analyzer, sample):
    together = analyzer.score_texts(sample)
    for review, among in list(zip(sample, together, strict=True))[::7]:
        [alone] = analyzer.score_texts([review])
        assert (alone.obstacle, alone.signs_of_fake) == (among.obstacle, among.signs_of_fake)
        assert (alone.evidence, alone.stars) == pytest.approx(
            (among.evidence, among.stars), abs=1e-4
        )
        np.testing.assert_allclose(alone.vector, among.vector, atol=1e-3)


@pytest.mark.parametrize(
    ("text", "obstacle", "rated"),
    [
        ("", "no_text", False),
        (" \n ", "no_text", False),
        ("A++", "too_short", True),
        ("yummm", "too_short", True),
        ("gr8 vape luv it", "too_short", True),
        ("👍👍", "too_short", True),
        ("one two three four five six seven eight nine", "too_short", True),
        ("one two three four five six seven eight nine ten", None, True),
        (
            "El sabor es muy bueno pero la batería dura muy poco y llegó tarde.",
            "not_english",
            False,
        ),
        ("Sehr gutes Produkt", "not_english", False),
        ("房间很干净，位置也很好", "not_english", False),
        ("отлично", "not_english", False),
        pytest.param("x" * (MAX_REVIEW_CHARACTERS + 1), "too_long", False, id="too long"),
    ],
)
def test_what_cannot_be_assessed_says_why(analyzer, text, obstacle, rated):
    [analysis] = analyzer.analyze(text)
    assert analysis.scores.obstacle == obstacle
    assert (analysis.verdict == "not_assessed") == (analysis.deception is None) == bool(obstacle)
    assert (analysis.text_rating is not None) == (analysis.predicted_rating is not None) == rated
    assert analysis.reasons or not obstacle


def test_the_longest_review_is_read_to_its_end(analyzer):
    text = (CUSTOMER + " ") * (MAX_REVIEW_CHARACTERS // (len(CUSTOMER) + 1) - 2) + HIRED
    [analysis] = analyzer.analyze(text)
    assert analysis.sentences[-1].end == len(text)
    assert max(analysis.sentences, key=lambda s: s.effect).start >= len(text) - len(HIRED)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.text(max_size=60).map(lambda text: f"{text} so it is " * 4) | st.text(), max_size=3)
)
def test_any_text_gives_a_valid_line(analyzer, texts):
    lines = [analysis.to_dict() for analysis in analyzer.analyze(texts)]
    assert [line["id"] for line in lines] == [str(i + 1) for i in range(len(texts))]
    json.dumps(lines, allow_nan=False)


def test_a_frame_a_stream_and_a_list_agree(analyzer):
    texts = [HIRED, None, CUSTOMER]
    listed = [a.to_dict() for a in analyzer.analyze(texts)]
    assert [a.to_dict() for a in analyzer.stream(iter(texts))] == listed
    frame = pd.DataFrame({"id": ["1", "2", "3"], "text": texts})
    assert [a.to_dict() for a in analyzer.analyze(frame)] == listed


def test_the_base_rate_moves_the_probability_and_not_the_evidence(analyzer):
    [usual], [rare] = analyzer.analyze(HIRED), analyzer.analyze(HIRED, base_rate=0.001)
    assert rare.scores.evidence == usual.scores.evidence
    odds = [a.deception / (1 - a.deception) for a in (usual, rare)]
    assert odds[0] / odds[1] == pytest.approx((0.1 / 0.9) / (0.001 / 0.999), rel=1e-4)


def test_neighbours_share_subject_and_tone(analyzer):
    texts = [
        "Awful flavor, tastes burnt and made me gag.",
        "Delicious flavor, my favorite vape so far.",
        "The hotel room was filthy and the staff were rude.",
        "",
        "Disgusting taste, this vape is burnt and nasty.",
    ]
    vectors = np.array([s.vector for s in analyzer.score_texts([Review(text) for text in texts])])
    rows, similarities = nearest(vectors, vectors, 4, np.arange(5))
    assert rows[0, 0] == 4 and rows[4, 0] == 0
    assert 3 not in rows and (rows[3] == -1).all() and (rows[:, 3] == -1).all()
    assert (np.diff(similarities[0, :3]) <= 0).all()


def test_the_share_of_fakes_follows_the_collection(analyzer):
    fake, honest = analyzer.score_texts([Review(HIRED), Review(CUSTOMER)])
    few, many = (analyzer.survey([fake] * n + [honest] * (200 - n)) for n in (0, 60))
    assert few.share == few.low == 0 and few.high < 0.1
    assert many.low < 0.3 < many.high and many.low < many.share < many.high
    assert analyzer.survey([fake] * 5) is None


def test_a_collection_on_a_strange_subject_is_called_unfamiliar(analyzer, sample):
    strange = [
        "The tribunal held that the appellant had no standing under section four of the statute.",
        "Dividing the polynomial by its derivative leaves a remainder of lower degree.",
        "The committee voted to raise interest rates as inflation stayed above target.",
        "Rebel troops crossed the northern border at dawn and an emergency was declared.",
    ]
    assert analyzer.survey(analyzer.score_texts([Review(text) for text in strange * 5])).unfamiliar
    assert not analyzer.survey(analyzer.score_texts(sample)).unfamiliar


def test_a_missing_damaged_or_newer_model_gets_one_clear_message(tmp_path):
    with pytest.raises(InputError, match=r"no readable model.*reviewcore train"):
        Analyzer.load(tmp_path)
    shutil.copytree(shipped_models() / "encoder", tmp_path / "encoder")
    weights, config = tmp_path / "encoder/weights.safetensors", tmp_path / "encoder/config.json"
    weights.write_bytes(weights.read_bytes()[:-4] + b"oops")
    with pytest.raises(InputError, match="damaged"):
        Analyzer.load(tmp_path)
    config.write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer reviewcore"):
        Analyzer.load(tmp_path)


def test_scoring_imports_nothing_of_training_or_the_dashboard():
    program = (
        "import sys, reviewcore; reviewcore.Analyzer.load().analyze('Good stuff');"
        "heavy = {'reviewcore.training', 'streamlit', 'gensim', 'transformers'};"
        "print(sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_a_reviews_own_rating_changes_neither_prediction(analyzer, sample):
    before = analyzer.analyze(sample)
    for i, rating in ((3, 1.0), (40, None), (201, 2.5)):
        changed = [*sample[:i], replace(sample[i], rating=rating), *sample[i + 1 :]]
        after = analyzer.analyze(changed)[i]
        assert after.text_rating == before[i].text_rating is not None
        assert after.predicted_rating == before[i].predicted_rating
