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
