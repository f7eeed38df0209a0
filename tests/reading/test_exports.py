import gzip
import json
import re
import zipfile
from pathlib import Path

import pytest

from reviewcore.reading import ReadingWarning, open_reviews, read_reviews

EXPORTS = Path(__file__).parent / "exports"
CORPORA = Path(__file__).parents[3] / "shared" / "data"


def expected_file(sample):
    return sample.with_name(sample.name.split(".")[0] + ".expected.json")


SAMPLES = sorted(
    path
    for path in EXPORTS.rglob("*.*")
    if ".expected" not in path.name and expected_file(path).exists()
)


def squeezed(text):
    return text and " ".join(text.split())


def as_expected(review):
    return {
        "text": squeezed(review.text),
        "title": squeezed(review.title),
        "rating": review.rating,
        "reviewer": review.reviewer,
        "product": review.product,
        "date": review.date and review.date.isoformat(),
        "aspects": dict(review.aspects) or None,
    }


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_sample_export_reads_as_its_expected_file_says(sample):
    expected = json.loads(expected_file(sample).read_text("utf-8"))
    for row in expected:
        row.update(text=squeezed(row["text"]), title=squeezed(row["title"]))
    reviews = list(open_reviews(sample))
    assert [as_expected(review) for review in reviews] == expected
    top = 10 if sample.name.startswith("booking") else 5
    assert {review.rating_scale for review in reviews} == {(1, top)}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_sample_reads_the_same_without_its_name_gzipped_and_zipped(sample, tmp_path):
    reviews, data = list(open_reviews(sample)), sample.read_bytes()
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(sample.name, data)
    for source in (data, gzip.compress(data), tmp_path / "export.zip"):
        assert list(open_reviews(source)) == reviews


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_no_email_address_gets_into_a_review(sample):
    assert not re.search(r"\w@example", repr(list(open_reviews(sample))))


@pytest.mark.parametrize(
    ("sample", "first_id", "verified"),
    [
        ("amazon_customer_reviews.tsv", "RMADEUP000001", True),
        ("amazon_scraper.csv", None, True),
        ("amazon_2023.parquet", None, True),
        ("apify_tripadvisor.json", "990000001", None),
        ("app_store_connect.json", "00000000-0000-4000-8000-000000000001", None),
        ("bazaarvoice.json", "880001", None),
        ("google_merchant.xml", "5001", None),
        ("judgeme.csv", None, None),
        ("outscraper.xlsx", "MadeUpReview1", None),
        ("trustpilot.csv", "aaaa00000000000000000001", None),
        ("woocommerce.json", "201", True),
    ],
)
def test_the_id_and_the_verified_mark_are_the_reviews_own(sample, first_id, verified):
    first = open_reviews(EXPORTS / sample).preview(1)[0]
    assert (first.id, first.verified, first.label) == (first_id, verified, None)


def test_rows_without_a_text_key_are_kept_and_reported():
    file = open_reviews(EXPORTS / "faults/missing_text_key.jsonl")
    assert len(list(file)) == 4
    assert [(p.line, p.kept, "no text" in p.cause) for p in file.problems] == [
        (1, True, True),
        (3, True, True),
    ]


def test_a_truncated_file_warns_that_it_is_cut_off_at_its_last_line():
    with pytest.warns(ReadingWarning, match="line 5: The file is cut off"):
        assert len(read_reviews(EXPORTS / "faults/truncated.csv")) == 3


def test_labels_in_words_are_read():
    labels = [review.label for review in read_reviews(EXPORTS / "faults/imbalanced_labels.csv")]
    assert (labels.count("genuine"), labels.count("fake")) == (18, 2)


def test_sentences_without_spaces_stay_one_review():
    path = EXPORTS / "faults/no_space_after_stop.txt"
    assert [review.text for review in read_reviews(path)] == [path.read_text("utf-8").strip()]


@pytest.mark.skipif(not CORPORA.exists(), reason="needs the corpora in ../shared/data")
@pytest.mark.parametrize(
    "name",
    [
        "ratings/skytrax_seat",
        "ratings/opentable_cebab",
        "deception/op_spam",
        "deception/li2014",
        "deception/yelpchi_restaurant_part",
        "complaints/vape_shop_reviews",
    ],
)
def test_a_corpus_reads_field_for_field(name):
    path = CORPORA / f"{name}.jsonl.gz"
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line, review in zip(lines, open_reviews(path), strict=True):
            row = json.loads(line)
            top = row.get("rating_scale") or row.get("rating_max") or 5
            assert review.rating_scale == (tuple(top) if isinstance(top, list) else (1, top))
            assert (review.id, review.text) == (row["id"], row["text"])
            assert (review.rating, review.aspects) == (row.get("rating"), row.get("aspects", {}))
            assert (review.reviewer, review.product) == (row.get("reviewer"), row.get("product"))
            assert review.label == {"deceptive": "fake"}.get(row.get("label"), row.get("label"))
