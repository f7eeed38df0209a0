import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewcore.text.batch import masked, tokenise
from reviewcore.text.sentences import MAX_SENTENCE_CHARACTERS, split_sentences
from reviewcore.text.vocabulary import NUMBER, SPECIAL_WORDS, UNKNOWN, Vocabulary

WORDS = {"we": "PRP", "loved": "VBD", "cafe": "NN", "don't": "VB", "soo": "RB", "in": "IN"}
WORDS |= {"paris": "NNP", "hilton": "NNP", ".": "SYM", "!": "SYM", "!!": "SYM"}
VOCABULARY = Vocabulary([*SPECIAL_WORDS, *WORDS], ["FW", "CD", "SYM", *WORDS.values()])

PIECES = [*"aB1 .!?\n\r\t•😍。'\")\u200b\u00a0\x1c", "Dr.", "www.", "e.g.", " and ", "word " * 30]
texts = st.one_of(
    st.text(max_size=200), st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


def words(text):
    return [VOCABULARY.words[i] for i in masked(tokenise([text], VOCABULARY), VOCABULARY).ids]


@pytest.mark.parametrize(
    "expected",
    [
        ["The lid is tight.", "It weighs 1.2 kg and cost $34.99 at example.com last May."],
        ["Dr. Lee saw me at 3 p.m. sharp.", "Thanks!!!", "Would I go again?", "Yes"],
        ["Love it 😍😍", "Will buy again. 👍", "I ❤️ this."],
        ['She said "never again."', "We left."],
        ["not bad...", "not great either"],
        ["• cheap", "• tasty"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_a_missing_space_after_a_stop_still_ends_the_sentence(case):
    expected = [case(s) for s in ("It is sharp.", "Battery is poor!", "See www.shop.example now.")]
    assert sentences("".join(expected)) == expected


def test_each_item_of_a_list_is_a_sentence():
    assert sentences("Pros:\n1. cheap\n2. tasty\r\n- small") == [
        "Pros:",
        "1. cheap",
        "2. tasty",
        "- small",
    ]


def test_a_wrapped_line_is_not_a_sentence():
    text = "The parcel arrived a whole week later than the shop had\npromised us."
    assert sentences(text) == [text]


def test_text_without_punctuation_is_divided_between_words():
    text = "this goes on and on " * 200
    parts = sentences(text)
    assert len(parts) > 10
    assert " ".join(parts) == text.strip()


@seeded
@given(texts)
def test_sentences_are_in_order_trimmed_bounded_and_cover_the_text(text):
    spans = split_sentences(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(s == s.strip() and 0 < len(s) <= MAX_SENTENCE_CHARACTERS for s in sentences(text))
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@seeded
@given(st.lists(texts, max_size=4), st.randoms())
def test_taking_reviews_from_a_batch_equals_tokenising_them(reviews, random):
    rows = np.array(random.sample(range(len(reviews)), len(reviews)), int)
    taken = tokenise(reviews, VOCABULARY).take(rows)
    direct = tokenise([reviews[i] for i in rows], VOCABULARY)
    for part in ("ids", "lengths", "counts", "spans"):
        assert np.array_equal(getattr(taken, part), getattr(direct, part))
    assert (masked(taken, VOCABULARY).lengths > 0).all()


def test_spelling_variants_share_an_id():
    assert words("CAFÉ don’t sooooo lo\u200bved ｗｅ cafe's") == [
        "cafe",
        "don't",
        "soo",
        "loved",
        "we",
        "cafe",
    ]
    assert tokenise(["1,250 zzz"], VOCABULARY).ids.tolist() == [NUMBER, UNKNOWN]


def test_masking_hides_names_and_closing_punctuation():
    assert (
        words("We loved Hilton Paris!!!")
        == words("we loved Zanzibar.")
        == ["we", "loved", "<unknown>"]
    )
