from dataclasses import replace

import pytest

from reviewcore import InputError, Review, Workspace
from reviewcore.workspace import Filters, erasure

NAME = "Zyxwvq Jqxz"
THEIRS = Review(
    "My qzjxkvw neighbour told me that this kettle would be the best one in town.",
    id="vvqqzz17",
    title="Xqzzjwk",
    reviewer=NAME,
    product="kettle 1",
    extra={"town": "Wwqxzj", "evidence": "9"},
)
# Each but for its first letter, which the word index may share with the term before.
TRACES = [b"yxwvq", b"zjxkvw", b"vqqzz17", b"qzzjwk", b"wqxzj", b"kqqjzx"]


def traces(folder):
    data = b"".join(path.read_bytes() for path in folder.iterdir()).lower()
    return [trace for trace in TRACES if trace in data]


def test_erasure_leaves_no_byte_and_holds_on_later_imports(workspace, made_up, scripted, find):
    others = made_up(1200)
    workspace.import_reviews([*others[:600], THEIRS, *others[600:]], "Shop")
    edited = replace(THEIRS, text=f"{THEIRS.text} Update: jkqqjzx.")
    workspace.import_reviews([edited], "Shop")
    workspace.import_reviews([THEIRS, others[0]], "Copy")
    shop, copy = workspace.collection("Shop"), workspace.collection("Copy")
    copy.score(scripted)
    for collection in shop, copy:
        item = find(collection, THEIRS.id)
        collection.decide(item.ref, "remove", reason="fake", note="Says qzjxkvw")
        collection.hand_off()
    shop.decide(find(shop, 1).ref, "keep", note=f"Not like {NAME.upper()}'s")
    assert traces(workspace.folder) == TRACES
    assert workspace.reviews_to_erase(NAME) == {"Shop": 1, "Copy": 1}

    with Workspace(workspace.folder) as second_user:
        assert second_user.collection("Shop").count() == 1201
        assert workspace.erase_reviewer(NAME, by="Ann") == 2
        assert traces(workspace.folder) == []
    entry = workspace.history().items[0]
    assert (entry.action, entry.by, entry.count, entry.details) == ("erase", "Ann", 2, {})
    assert find(shop, 1).decision.note == "Not like [erased]'s"
    assert shop.count(Filters(words="kettle")) == 1200

    again = [edited, replace(THEIRS, reviewer=None), Review("Later", reviewer=NAME), others[0]]
    for name in "Shop", "Fresh":
        assert workspace.import_reviews(again, name).erased == 3
    assert traces(workspace.folder) == []


def test_a_namesake_in_another_collection_can_be_spared(workspace):
    namesake = Review("Warm socks", reviewer=NAME)
    workspace.import_reviews([THEIRS], "Shop")
    workspace.import_reviews([namesake], "Other")
    assert workspace.erase_reviewer(NAME, only=workspace.collection("Shop")) == 1
    result = workspace.import_reviews([namesake, THEIRS], "Other")
    assert (result.unchanged, result.erased) == (1, 1)
    with pytest.raises(InputError, match="exact spelling"):
        workspace.erase_reviewer("nobody")


def test_an_interrupted_erasure_is_finished_on_opening(workspace, monkeypatch):
    workspace.import_reviews([THEIRS], "Shop")
    with monkeypatch.context() as patch:
        patch.setattr(erasure, "scrub", lambda db: None)
        workspace.erase_reviewer(NAME)
    assert traces(workspace.folder)
    with Workspace(workspace.folder):
        assert traces(workspace.folder) == []


def test_a_collection_is_deleted_only_by_name_and_leaves_no_text(workspace, shop, scripted):
    workspace.import_reviews([THEIRS], "Other")
    other = workspace.collection("Other")
    other.score(scripted)
    other.decide(other.queue().items[0].ref, "keep", note="Says qzjxkvw")
    with pytest.raises(InputError, match="already a collection"):
        other.rename("shop")
    other.rename("Old")
    with pytest.raises(InputError, match="type its name"):
        other.delete(confirm="Other")
    other.delete(confirm="Old")
    assert (workspace.collections(), shop.count(), traces(workspace.folder)) == ([shop], 20, [])
    with pytest.raises(InputError, match="deleted"):
        other.queue()


def test_a_backup_opens_as_a_workspace_and_holds_only_what_was_asked(workspace, shop, tmp_path):
    workspace.import_reviews([THEIRS], "Other", name="wwqxzj.csv")
    shop.decide(shop.queue().items[0].ref, "keep", note="Checked")
    workspace.backup(tmp_path / "all")
    shop.backup(tmp_path / "one")
    assert traces(tmp_path / "one") == []
    for folder, names in ("all", ["Other", "Shop"]), ("one", ["Shop"]):
        with Workspace(tmp_path / folder) as copy:
            assert [collection.name for collection in copy.collections()] == names
            assert list(copy.collection("Shop").items()) == list(shop.items())
            assert copy.collection("Shop").replay() == shop.replay()
    with pytest.raises(InputError, match="already holds"):
        shop.backup(workspace.folder)


def test_an_erased_review_stays_out_under_another_name_but_anothers_copy_comes_in(workspace):
    short = Review("Great", id="18", reviewer=NAME)
    workspace.import_reviews([THEIRS, short], "Shop")
    workspace.erase_reviewer(NAME)
    theirs = [
        replace(THEIRS, reviewer="customer 4711"),
        replace(THEIRS, id=None, reviewer=NAME.upper()),
        replace(THEIRS, id=None, reviewer="4711", extra={"name": NAME}),
        replace(short, reviewer=None),
    ]
    others = [replace(THEIRS, id="99", reviewer="Copier"), Review("Great", id="19")]
    result = workspace.import_reviews(theirs + others, "Shop")
    assert (result.erased, result.new) == (4, 2)


def test_an_undone_import_leaves_no_byte_of_its_reviews_or_their_notes(workspace, shop, find):
    mistake = workspace.import_reviews([THEIRS], "Shop")
    shop.decide(find(shop, THEIRS.id).ref, "remove", reason="fake", note="Says qzjxkvw")
    refs = [find(shop, 1).ref]
    shop.decide_many(refs, "keep", note="Checked")
    shop.undo_import(mistake.id, discard_decisions=True)
    assert (traces(workspace.folder), find(shop, 1).decision.note) == ([], "Checked")


def test_a_scored_reviewer_with_complaints_and_a_campaign_leaves_no_byte(
    workspace, sample, analyzer
):
    member = max(sample.items(), key=lambda item: bool(item.finding and item.finding.campaign))
    text = f"{member.review.text} The qzjxkvw bottle leaked, and it gave me a bad headache."
    theirs = replace(member.review, text=text, id=THEIRS.id, reviewer=NAME, title=THEIRS.title)
    workspace.import_reviews([theirs], "Sample")
    sample.score(analyzer)
    [item] = sample.items(Filters(reviewer=NAME))
    sample.rule(item, item.reports[0].category, "confirmed")
    sample.decide(sample.item(item.number).ref, "remove", reason="fake")
    sample.hand_off()
    workspace.erase_reviewer(NAME)
    assert traces(workspace.folder) == []
