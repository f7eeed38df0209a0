import csv
import io
import json
from dataclasses import replace

import pytest

from reviewcore import InputError, Review, read_reviews
from reviewcore.workspace import Filters


def lines(export, *arguments, **options):
    buffer = io.BytesIO()
    export(*arguments, buffer, "jsonl", **options)
    return [json.loads(line) for line in buffer.getvalue().splitlines()]


def handed(shop):
    return {line["id"]: line for line in lines(shop.export_handoff, shop.hand_off().id)}


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_export_reads_back_as_the_same_reviews(shop, made_up, tmp_path, format):
    assert shop.export(tmp_path / f"out.{format}") == 20
    found = [(r.id, r.text, r.rating, r.date) for r in read_reviews(tmp_path / f"out.{format}")]
    assert found == [(r.id, r.text, r.rating, r.date) for r in made_up(20)]


def test_a_view_is_exported_with_its_decisions(shop, find):
    shop.decide(find(shop, 19).ref, "remove", reason="fake", note="Copied", by="Ann")
    rows = lines(shop.export, filters=Filters(verdicts=["flag"]), ranked=True)
    assert [row["id"] for row in rows] == ["19", "18", "17", "16", "15", "14"]
    assert [rows[0][k] for k in ("decision", "decided_by", "decision_note")] == [
        "removed",
        "Ann",
        "Copied",
    ]
    last = lines(shop.export_history)[-1]
    assert (last["by"], last["review_id"], last["verdict"]) == ("Ann", "19", "flag")


def test_an_unscored_review_keeps_its_own_columns_and_makes_no_formula(workspace, tmp_path):
    workspace.import_reviews([Review("=1+1", extra={"decision": "theirs"})], "Shop")
    shop = workspace.collection("Shop")
    shop.decide(shop.queue().items[0].ref, "keep", note="=cmd()")
    shop.export(tmp_path / "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["verdict"], row["decision"], row["decision (file)"]) == ("", "kept", "theirs")
    assert not any(cell.startswith("=") for cell in row.values())


def test_a_handoff_holds_the_changes_since_the_last_with_reinstatements(shop, find):
    shop.decide(find(shop, 19).ref, "remove", reason="fake", note="Copied")
    mistake = shop.decide(find(shop, 0).ref, "remove", reason="abusive")
    shop.undo(shop.decide(find(shop, 1).ref, "remove", reason="fake").id)
    first = shop.hand_off()
    rows = {line["id"]: line for line in lines(shop.export_handoff, first.id)}
    assert {n: row["automated_detection"] for n, row in rows.items()} == {"0": False, "19": True}
    assert (rows["0"]["ground"], rows["19"]["note"]) == ("Abusive or unlawful", "Copied")
    assert rows["19"]["quote"] == find(shop, 19).review.text
    with pytest.raises(InputError, match="since the last hand-off"):
        shop.hand_off()
    shop.undo(mistake.id)
    shop.decide(find(shop, 19).ref, "overturn", reason="genuine")
    assert shop.pending_handoff() == (0, 2)
    assert {n: (row["action"], row["on_appeal"]) for n, row in handed(shop).items()} == {
        "0": ("reinstate", False),
        "19": ("reinstate", True),
    }
    assert lines(shop.export_handoff, first.id) == list(rows.values())


def test_editing_a_removed_review_does_not_reinstate_it(workspace, shop, find):
    item = find(shop, 19)
    shop.decide(item.ref, "remove", reason="fake")
    shop.hand_off()
    workspace.import_reviews([replace(item.review, text="New words")], "Shop")
    assert shop.pending_handoff() == (0, 0)
    shop.decide(find(shop, 19).ref, "keep")
    assert handed(shop)["19"]["action"] == "reinstate"


def test_a_removed_review_that_comes_back_edited_is_handed_off_again(workspace, shop, find):
    item = find(shop, 19)
    shop.decide(item.ref, "remove", reason="fake")
    shop.hand_off()
    workspace.import_reviews([replace(item.review, text="New words")], "Shop")
    shop.decide(find(shop, 19).ref, "remove", reason="abusive")
    line = handed(shop)["19"]
    assert (line["action"], line["text"]) == ("remove", "New words")
    assert shop.pending_handoff() == (0, 0)
