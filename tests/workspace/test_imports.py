import datetime
import tempfile
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewcore import InputError, Review, Workspace
from reviewcore.reading import OpenQuestionError, ReadOptions, open_reviews
from reviewcore.workspace import Conflict, Filters
from reviewcore.workspace.imports import Preview


def counts(result):
    return result.new, result.changed, result.unchanged


def stored(workspace, name="Shop"):
    return [item.review for item in workspace.collection(name).items()]


def test_every_field_comes_back_as_it_went_in(workspace):
    review = Review(
        "Caf\u00e9 \x00 \U0001f600\r\nend",
        "007",
        "Title",
        8.5,
        (0, 10),
        "Ann",
        "Tea",
        "Acme",
        datetime.date(2024, 2, 29),
        False,
        "fake",
        {"value": 2},
        {"value": (1, 3)},
        {"votes": "3"},
    )
    workspace.import_reviews([review, Review("lone \ud800 half")], "Shop")
    assert stored(workspace) == [review, Review("lone ? half")]


def test_a_newer_export_under_another_name_is_counted_and_keeps_decisions(
    workspace, shop, made_up, find
):
    shop.decide(find(shop, 5).ref, "keep")
    newer = made_up(23)[2:]
    newer[0] = replace(newer[0], text="I take it all back.")
    preview = workspace.import_reviews(newer[::-1], "Shop", name="week 2.csv", preview=True)
    assert (counts(preview), shop.count()) == ((3, 1, 17), 20)
    result = workspace.import_reviews(newer[::-1], "Shop", name="week 2.csv")
    assert (counts(result), shop.count(), shop.sources()) == ((3, 1, 17), 23, ["week 1.csv"])
    assert find(shop, 5).status == "kept"


def test_an_edit_is_a_new_version_that_is_reopened_and_scored_again(
    workspace, shop, made_up, scripted, find
):
    before = find(shop, 3)
    shop.decide(before.ref, "keep", reason="genuine")
    edited = replace(before.review, text=before.review.text.replace("quickly", "slowly"), rating=1)
    assert counts(workspace.import_reviews([edited], "Shop")) == (0, 1, 0)
    after = find(shop, 3)
    assert (after.version, after.status, after.analysis) == (2, "open", None)
    old, new = shop.versions(after.number)
    assert [old.review.text[a:b] for a, b in new.removed] == ["quickly"]
    assert [new.review.text[a:b] for a, b in new.added] == ["slowly"]
    assert new.changed_fields == {"rating": (4, 1)}
    assert [shop.count(Filters(words=word)) for word in ("slowly", "quickly")] == [1, 19]
    shop.score(scripted)
    assert scripted.scored == 21
    assert counts(workspace.import_reviews(made_up(20), "Shop")) == (0, 0, 20)
    assert find(shop, 3).review == edited, "the older file must not take the edit back"


def test_votes_spacing_and_missing_columns_are_not_edits(workspace, shop, made_up, find):
    shop.decide(find(shop, 1).ref, "keep")
    thinner = [
        Review(review.text.replace(" ", "\r\n", 1), review.id, extra={"votes": "9"})
        for review in made_up(20)
    ]
    assert counts(workspace.import_reviews(thinner, "Shop")) == (0, 0, 20)
    item, first = find(shop, 1), made_up(2)[1]
    assert (item.status, item.version, item.model) == ("kept", 1, "scripted")
    assert item.review == replace(first, extra={**first.extra, "votes": "9"})


@pytest.mark.parametrize("source", [None, "Second shop"])
def test_two_shops_may_both_have_an_id_17(workspace, source):
    first = [Review("Great", "16"), Review("The kettle leaks from its base every time", "17")]
    second = [Review("Great", "16"), Review("Lovely socks, warm and soft all winter", "17")]
    workspace.import_reviews(first, "Shop", name="reviews.csv")
    result = workspace.import_reviews(second, "Shop", name="reviews.csv", source=source)
    assert (counts(result), stored(workspace)) == ((2, 0, 0), first + second)
    for export in first, second:
        newer = [*export, Review(export[1].text[::-1], "18")]
        assert counts(workspace.import_reviews(newer, "Shop", name="later.csv")) == (1, 0, 2)
    assert len(workspace.collection("Shop").sources()) == 2


def test_an_id_that_passes_to_another_review_overwrites_nothing(workspace, shop, made_up):
    other = Review("Nothing to do with kettles.", "4", reviewer="someone else")
    export = [other if review.id == "4" else review for review in made_up(20)]
    assert counts(workspace.import_reviews(export, "Shop")) == (1, 0, 19)
    assert stored(workspace) == [*made_up(20), other]


def test_a_full_export_matches_the_weekly_ones_before_it(workspace, made_up):
    reviews = made_up(30)
    for week in reviews[:10], reviews[10:20]:
        workspace.import_reviews(week, "Shop")
    assert counts(workspace.import_reviews(reviews, "Shop")) == (10, 0, 20)


def test_two_customers_may_both_write_great(workspace):
    great, long = Review("Great"), Review("The kettle leaks from its base every time")
    assert counts(workspace.import_reviews([great, long, great], "Shop")) == (3, 0, 0)
    assert counts(workspace.import_reviews([great, great, great, long], "Shop")) == (1, 0, 3)


def test_a_file_with_repeated_ids_loses_nothing(workspace):
    reviews = [Review(text, "1") for text in ("Leaks at the base", "Good", "Good", "Too loud")]
    assert counts(workspace.import_reviews(reviews, "Shop")) == (4, 0, 0)
    newer = [Review("Broke in a week", "1"), *reviews[:3]]
    assert counts(workspace.import_reviews(newer, "Shop", source="Reviews")) == (1, 0, 3)
    assert stored(workspace) == [*reviews, newer[0]]


def test_a_file_that_fails_halfway_stores_nothing(workspace, made_up):
    def broken():
        yield from made_up(1200)
        raise InputError("The file is cut off.")

    for reviews in broken(), []:
        with pytest.raises(InputError):
            workspace.import_reviews(reviews, "Shop")
    assert workspace.collections() == []


def test_undoing_an_import_restores_texts_and_decisions(workspace, shop, made_up, find):
    shop.decide(find(shop, 0).ref, "remove", reason="fake")
    newer = made_up(25)
    newer[0] = replace(newer[0], text="Rewritten")
    newer[1] = replace(newer[1], brand="Acme")
    result = workspace.import_reviews(newer, "Shop")
    with pytest.raises(InputError, match="Undo it first"):
        shop.undo_import(shop.imports()[-1].id)
    shop.decide(find(shop, 24).ref, "keep")
    with pytest.raises(Conflict, match="decisions on 1 "):
        shop.undo_import(result.id)
    assert shop.count() == 25
    assert shop.undo_import(result.id, discard_decisions=True).state == "undone"
    assert stored(workspace) == made_up(20)
    item = find(shop, 0)
    assert (item.status, item.version, item.decision.reason) == ("removed", 1, "fake")
    assert shop.replay()[item.number].status == "removed"
    assert shop.count(Filters(words="rewritten")) == 0
    assert counts(workspace.import_reviews(newer, "Shop")) == (5, 1, 19)


any_review = st.builds(
    Review,
    text=st.sampled_from(
        ["", "Great", "One two three four five six", "Six five four three two one"]
    ),
    id=st.sampled_from([None, "1", "2"]),
    reviewer=st.sampled_from([None, "Ann", "Bob"]),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(any_review, min_size=1, max_size=6), min_size=1, max_size=3))
def test_any_imports_keep_every_text_add_nothing_twice_and_undo_exactly(files):
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        steps, before = [], []
        for file in files:
            result = workspace.import_reviews(file, "Shop")
            after = stored(workspace)
            assert sum(counts(result)) == len(file)
            assert len(after) == len(before) + result.new
            if result.id:
                assert Counter(r.text for r in file) <= Counter(r.text for r in after)
                steps.append((result.id, before))
            assert workspace.import_reviews(file, "Shop").unchanged == len(file)
            before = after
        for import_id, before in reversed(steps):
            workspace.collection("Shop").undo_import(import_id)
            assert stored(workspace) == before


def test_low_scores_from_a_shop_that_rates_out_of_ten_are_not_taken_for_stars(workspace):
    header, shared = b"id,rating,text\n", b"2,3,The lid broke within a week of buying it\n"
    workspace.import_reviews(open_reviews(header + b"1,9,Boils fast\n" + shared), "Shop")
    later = header + shared + b"3,4,Far too loud\n"
    with pytest.raises(OpenQuestionError, match="--scale 1-10 or --scale 1-5"):
        workspace.import_reviews(open_reviews(later), "Shop")
    workspace.import_reviews(open_reviews(later, ReadOptions(scale="1-10")), "Shop")
    workspace.import_reviews(open_reviews(header + b"1,4,Warm socks\n"), "Shop")
    tops = [item.review.rating_scale[1] for item in workspace.collection("Shop").items()]
    assert tops == [10, 10, 10, 5]


def test_a_preview_of_overlapping_files_counts_as_importing_them_does(workspace, made_up):
    reviews = made_up(8)
    workspace.import_reviews(reviews[:2], "Shop")
    edited = replace(reviews[1], text=f"{reviews[1].text} Update: it leaks.")
    shops = ([Review("Great", id="17"), Review(f"Fine {n}", id="18")] for n in "ab")
    files = [[reviews[0], edited, *reviews[2:5]], [edited, *reviews[3:]], *shops]
    preview = Preview()
    foreseen = [counts(workspace.import_reviews(file, "Shop", preview=preview)) for file in files]
    assert foreseen == [counts(workspace.import_reviews(file, "Shop")) for file in files]
