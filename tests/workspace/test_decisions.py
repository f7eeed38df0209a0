import contextlib
import sqlite3
import tempfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewcore import InputError, Review, Workspace
from reviewcore.workspace import ESCALATED, Conflict, Filters
from reviewcore.workspace.suppression import compare


def test_a_decision_is_logged_with_who_why_and_the_score_at_the_time(workspace, shop):
    item = shop.queue().items[0]
    entry = shop.decide(item.ref, "remove", reason="fake", note="Same as last week", by="Ann")
    workspace.set_policy(base_rate=0.001)
    assert (entry.by, entry.reason, entry.note) == ("Ann", "fake", "Same as last week")
    assert workspace.history(shop, by="Ann").items == [entry] == [shop.item(item.number).decision]
    [change] = workspace.changes(entry.id).items
    assert (change.review_id, change.verdict) == ("19", "flag")
    assert change.deception == item.analysis.deception != shop.item(item.number).analysis.deception


def test_a_double_press_is_one_decision_on_the_review_on_screen(shop):
    ref = shop.queue().items[0].ref
    assert shop.decide(ref, "keep") == shop.decide(ref, "keep")
    assert shop.summary().statuses["kept"] == len(shop.review_history(ref.number)) == 1


def test_nobody_overwrites_a_decision_or_an_edit_unseen(workspace, shop, find):
    seen, edited = shop.queue().items[:2]
    first = shop.decide(seen.ref, "keep", by="Ann")
    with pytest.raises(Conflict, match=r"Ann has acted .* now kept"):
        shop.decide(seen.ref, "remove", reason="fake", by="Bob")
    second = shop.decide(shop.item(seen.number).ref, "remove", reason="fake", by="Bob")
    with pytest.raises(Conflict):
        shop.undo(first.id, by="Ann")
    shop.undo(second.id, by="Bob")
    assert shop.item(seen.number).decision == first
    workspace.import_reviews([replace(edited.review, text="New words")], "Shop")
    with pytest.raises(Conflict, match="text has changed"):
        shop.decide(edited.ref, "keep")


@pytest.mark.parametrize(
    ("action", "reason"),
    [("remove", None), ("remove", "genuine"), ("keep", "fake"), ("burn", None), ("overturn", None)],
)
def test_a_decision_that_makes_no_sense_is_refused(shop, action, reason):
    with pytest.raises(InputError):
        shop.decide(shop.queue().items[0].ref, action, reason=reason)
    assert shop.replay() == {}


def test_a_bulk_decision_takes_the_frozen_list_and_its_undo_spares_later_ones(
    workspace, shop, made_up, scripted, find
):
    shop.decide(find(shop, 19).ref, "keep")
    frozen = shop.freeze(Filters(verdicts=["flag"]))
    assert len(frozen) == 5
    shop.decide(find(shop, 18).ref, "escalate", by="Bob")
    workspace.import_reviews(made_up(22), "Shop")
    shop.score(scripted)
    done = shop.decide_many([*frozen, find(shop, 19).ref], "remove", reason="fake", by="Ann")
    assert (done.changed, len(done.passed_over), find(shop, 21).status) == (4, 2, "open")
    assert [item.review.id for item in shop.queue(ESCALATED).items] == ["18"]
    shop.decide(find(shop, 17).ref, "overturn", reason="genuine", by="Bob")
    undone = shop.undo(shop.last_decision(by="Ann").id, by="Ann")
    assert (undone.changed, undone.passed_over) == (3, [find(shop, 17).number])
    assert [find(shop, n).status for n in (16, 17, 18, 19)] == ["open", "kept", "escalated", "kept"]
    assert shop.last_decision(by="Ann") is None
    assert shop.undo(undone.entry.id).changed == shop.summary().statuses["removed"] == 3


@pytest.mark.parametrize("statement", ["DELETE FROM changes", "UPDATE log SET actor = 'Eve'"])
def test_the_log_cannot_be_altered(workspace, shop, statement):
    shop.decide(shop.queue().items[0].ref, "keep")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"), workspace.write() as sql:
        sql.execute(statement)


def test_only_standing_decisions_that_say_fake_or_genuine_are_labels(workspace, shop, find):
    decisions = [
        ("remove", "fake"),
        ("keep", "genuine"),
        ("remove", "abusive"),
        ("keep", None),
        ("escalate", "fake"),
        ("remove", "fake"),
    ]
    for n, (action, reason) in enumerate(decisions):
        entry = shop.decide(find(shop, n).ref, action, reason=reason)
    shop.undo(entry.id)
    found = [(one.review.id, one.review.label) for one in workspace.labels()]
    assert found == [("0", "fake"), ("1", "genuine")]


@pytest.mark.parametrize(("biased", "finding"), [(True, "warning"), (False, "no_sign")])
def test_removing_criticism_is_shown_unless_the_scores_explain_it(
    workspace, scripted, biased, finding
):
    # Most high scorers are negative, so even a fair team removes far more negative reviews.
    kinds = [(1, 3)] * 40 + [(5, 3)] * 20 + [(1, -3)] * 20 + [(5, -3)] * 120
    reviews = [Review("Text", rating=stars, extra={"evidence": str(e)}) for stars, e in kinds]
    workspace.import_reviews(reviews, "Shop")
    shop = workspace.collection("Shop")
    shop.score(scripted)
    assert shop.suppression().finding == "too_few"
    view = Filters(verdicts=["flag"], stars=[1] if biased else [])
    shop.decide_many(shop.freeze(view)[::2], "remove", reason="fake")
    assert shop.suppression().finding == finding


def test_the_pooled_risk_ratio_weighs_each_band():
    # (8·10/20 + 2·80/100) / (2·10/20 + 4·20/100)
    assert compare([(8, 10, 2, 10), (2, 20, 4, 80)]).ratio == pytest.approx(5.6 / 1.8)


moves = st.sampled_from(["keep", "remove", "escalate", "skip", "overturn", "bulk", "undo", "edit"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(moves, st.integers(0, 20)), min_size=5, max_size=25))
def test_the_log_replays_to_the_same_state_after_any_moves(script):
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.import_reviews([Review("Text", str(n)) for n in range(3)], "Shop", source="Shop")
        shop = workspace.collection("Shop")
        for step, (move, n) in enumerate(script):
            item, entries = shop.item(1 + n % 3), workspace.history().items
            with contextlib.suppress(InputError):
                if move == "undo":
                    shop.undo(entries[n % len(entries)].id)
                elif move == "bulk":
                    shop.decide_many(shop.freeze(), "remove", reason="fake")
                elif move == "edit":
                    edited = replace(item.review, text=f"Edit {step}")
                    workspace.import_reviews([edited], "Shop", source="Shop")
                else:
                    shop.decide(item.ref, move, reason="other")
        assert shop.replay() == {
            item.number: (item.status, *((d.reason, d.id) if (d := item.decision) else (None, 0)))
            for item in shop.items()
            if item.stamp
        }
