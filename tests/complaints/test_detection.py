import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewcore.complaints.own import OwnCategory
from reviewcore.review import MAX_REVIEW_CHARACTERS, InputError, Review
from reviewcore.training.complaint_data import probe_sentences


def quotes(analyzer, review):
    (analysis,) = analyzer.analyze(review)
    return [(c.category, c.serious, c.quote(analysis.review)) for c in analysis.complaints]


@pytest.mark.parametrize(
    ("text", "category", "serious", "word"),
    [
        ("After three puffs the room was spinning.", "headache", False, "spinning"),
        ("No headache, but my throat is raw.", "throat", False, "raw"),
        ("Tasty, though it almost caught fire.", "fire", True, "caught fire"),
        ("I had a siezure after using this.", "seizure", True, "siezure"),
        ("I had trouble breathing all night.", "breathing", True, "breathing"),
        ("IT LEAKED ALL OVER MY BAG", "leak", False, "LEAKED"),
        ("Stopped working", "malfunction", False, "working"),
    ],
)
def test_a_complaint_is_found_with_its_words(analyzer, text, category, serious, word):
    ((*found, quote),) = quotes(analyzer, "Shipping was quick. " + text)
    assert found == [category, serious]
    assert word in quote
    assert quote in text
    assert "No headache" not in quote


@pytest.mark.parametrize(
    "text",
    [
        "No headache at all.",
        "Nice throat hit.",
        "Sick design.",
        "This is fire.",
        "A fruit explosion.",
        "Tastes like cough syrup.",
        "If it leaked I would return it.",
        "My cough went away when I switched to this.",
    ],
)
def test_negation_praise_slang_supposition_and_relief_do_not_count(analyzer, text):
    assert quotes(analyzer, text) == []


def test_a_casual_hooked_is_listed_apart_from_dependence(analyzer):
    casual, real = analyzer.analyze(["So good, I'm hooked!", "I am addicted and I can't quit."])
    assert (casual.complaints, [m.category for m in casual.mentions]) == ((), ["hooked"])
    assert ([c.category for c in real.complaints], real.mentions) == (["dependence"], ())


def test_titles_are_read_and_serious_complaints_come_first(analyzer):
    review = Review("It gave me a headache. Then it exploded in my hand.", title="Leaks everywhere")
    (analysis,) = analyzer.analyze(review)
    lines = analysis.to_dict()["complaints"]
    assert [(line["category"], line["field"]) for line in lines] == [
        ("fire", "text"),
        ("leak", "title"),
        ("headache", "text"),
    ]
    assert list(lines[0]) == ["kind", "category", "serious", "field", "start", "end"]


def test_a_title_alone_is_assessed_and_what_cannot_be_read_is_not(analyzer):
    reviews = [
        Review("", title="Gave me a rash"),
        Review("", title="Lovely"),
        Review(""),
        Review("Este líquido me dio un dolor de cabeza terrible", title="Headache"),
        Review("", title="Dieses Liquid hat mir starke Kopfschmerzen gemacht"),
        Review("It leaks. " * (MAX_REVIEW_CHARACTERS // 9)),
    ]
    found = [scores.complaints for scores in analyzer.score_texts(reviews)]
    assert [own and len(own) for own in found] == [1, (), None, None, None, None]


def test_complaints_do_not_depend_on_the_batch(analyzer):
    texts = [probe.text for probe in probe_sentences()]
    reviews = [Review(text, title=title) for text, title in zip(texts, texts[::-1], strict=True)]
    together = [scores.complaints for scores in analyzer.score_texts(reviews)]
    assert together == [analyzer.score_texts([review])[0].complaints for review in reviews]
    assert sum(map(bool, together)) > len(reviews) / 2


PIECES = st.sampled_from(["it leaked", "gave me a migraine", "🔥", ". ", "\n", " ", "İ", "\u200b"])
TEXTS = st.lists(PIECES | st.text(max_size=6), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TEXTS, TEXTS)
def test_every_span_is_a_trimmed_piece_of_its_field(analyzer, leaks, text, title):
    review = Review(text, title=title)
    (scores,), (own,) = analyzer.score_texts([review]), leaks.find([review])
    for complaint in (*(scores.complaints or ()), *scores.mentions, *own):
        quote = complaint.quote(review)
        assert len(quote.strip()) == complaint.end - complaint.start > 0


@pytest.fixture(scope="module")
def leaks(analyzer):
    return OwnCategory(analyzer.finder, "Leaks", ["leak"], "product")


@pytest.mark.parametrize(
    ("examples", "text", "quote"),
    [
        (["metallic taste"], "Good clouds but it tastes like metal.", "tastes like metal"),
        (["metallic taste"], "There is no metallic taste.", None),
        (["metallic taste"], "The metallic finish is lovely.", None),
        (["This vape gave me the hiccups"], "Hiccups every single time!", "Hiccups"),
        (["This vape gave me the hiccups"], "This vape gave me a lot of joy.", None),
        (["won't charge"], "It doesn't charge.", "doesn't charge"),
        (["won't charge"], "It charges fast.", None),
        (["sneezing"], "No cough, but I can't stop sneezing.", "sneezing"),
        (["throw up"], "I threw up twice.", "threw up"),
        (["throw up"], "I threw it away.", None),
        (["zorblax"], "Full of Zorblax, I hear.", "Zorblax"),
        (["zorblax"], "Full of quuxium, I hear.", None),
    ],
)
def test_an_own_category_finds_its_meaning_and_respects_negation(analyzer, examples, text, quote):
    review = Review(text)
    (found,) = OwnCategory(analyzer.finder, "Mine", examples).find([review])
    assert [complaint.quote(review) for complaint in found] == ([quote] if quote else [])


def test_an_own_category_reads_titles_and_shows_its_words(leaks):
    (found,) = leaks.find([Review("Fine.", title="Leaking")])
    assert found == (("product", "Leaks", False, "title", 0, 7),)
    assert "leaked" in leaks.related_words()


@pytest.mark.parametrize("examples", [[], ["?!"], ["word"] * 51, ["word " * 41]])
def test_an_own_category_refuses_unusable_examples(analyzer, examples):
    with pytest.raises(InputError):
        OwnCategory(analyzer.finder, "Mine", examples)


@pytest.fixture
def shop(tmp_path):
    rows = [("Lava", "Acme", "It burned my throat badly.")] * 6
    for product, brand in ("Lava", "Acme"), ("Mint", "Acme"), ("Pear", "Bolt"):
        rows += [(product, brand, "Lovely flavor, would buy again.")] * 30
    path = tmp_path / "shop.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("product", "brand", "text"), *rows])
    return path


def test_the_signals_command_ranks_products_or_brands(cli, shop):
    (row,) = cli("signals", shop).lines
    assert (row["product"], row["category"], row["status"]) == ("Lava", "throat", "signal")
    assert (row["reports"], row["reporters"], row["other_reporters"]) == (6, 36, 60)
    (row,) = cli("signals", shop, "--by", "brand").lines
    assert (row["brand"], row["status"]) == ("Acme", "too_few")


def test_the_signals_table_is_saved_but_never_over_its_source(cli, shop):
    saved = cli("signals", shop, "-o", shop.with_name("signals.csv"))
    assert "not proof of cause" in saved.err
    assert "Lava" in shop.with_name("signals.csv").read_text()
    assert cli("signals", shop, "-o", shop).status == 2


def test_a_flat_export_quotes_each_complaint(cli, shop):
    cli("score", shop, "-o", shop.with_name("scored.csv"))
    with shop.with_name("scored.csv").open(encoding="utf-8-sig") as file:
        first, *_, last = csv.DictReader(file)
    assert first["complaints"].startswith("throat: ")
    assert "my throat" in first["complaints"]
    assert last["complaints"] == ""


@pytest.mark.parametrize(
    ("text", "serious"),
    [
        ("My kid got into the bottle and we had to go to the ER", True),
        ("It gave me a rash so bad that I went to urgent care.", True),
        ("It gave me a headache, though I didn't need to go to the hospital.", False),
    ],
)
def test_emergency_care_makes_a_health_complaint_serious(analyzer, text, serious):
    [analysis] = analyzer.analyze(text)
    assert analysis.complaints
    assert any(complaint.serious for complaint in analysis.complaints) == serious
