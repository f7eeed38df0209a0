import csv
import io
import json
import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from reviewcore.cli import build
from reviewcore.rating.presets import PRESETS
from reviewcore.sample import SAMPLE_PATH

MANUAL = Path(__file__).parents[1] / "docs" / "command-line.md"
CUSTARD = "The custard needed three weeks to steep. It gunks my coils by day five, but I like it."
ROWS = [
    ("a7", 4, CUSTARD),
    ("b2", 1, "Our room smelled of smoke and the front desk would not move us. Never again."),
    ("c9", 5, ""),
    ("d4", 5, "Love it"),
    ("e1", 4, CUSTARD.replace("three", "two")),
]
IDS = [row[0] for row in ROWS]


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "rating", "text"), *ROWS])
    return path


def assert_refused(outcome, cause):
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.count("\n") == 1
    assert cause in outcome.err


def modules_loaded_by(*arguments):
    script = "import sys; from reviewcore.cli import main; main(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, check=True
    )
    return set(done.stdout.decode().split())


def test_help_loads_no_heavy_library():
    loaded = modules_loaded_by("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "torch", "streamlit", "rich"}


def test_read_loads_no_model(reviews):
    loaded = modules_loaded_by("read", reviews)
    assert "reviewcore.reading" in loaded
    assert "torch" not in loaded


def test_read_prints_each_review_and_reports_the_row_without_text(cli, reviews):
    outcome = cli("read", reviews)
    assert [(line["id"], line["rating"], line["text"]) for line in outcome.lines] == ROWS
    assert outcome.status == 0
    assert "line 4" in outcome.err


def test_reviews_without_ids_get_the_same_ones_from_every_command(cli, tmp_path):
    path = tmp_path / "plain.txt"
    path.write_text(f"{CUSTARD}\n\nLove it\n")
    for verb in ("read", "score", "similar"):
        assert [line["id"] for line in cli(verb, path).lines] == ["1", "2"]


def test_reading_flags_correct_what_was_understood(cli, tmp_path):
    path = tmp_path / "odd.csv"
    path.write_text(
        "text,memo,marks,zing,date,email\nIgnore,Tastes of mint,4,3,01/02/2025,jo@example.com\n"
    )
    flags = shlex.split("--column text=memo --column rating=marks --aspect zing --scale 1-10")
    assert_refused(cli("read", path, *flags), "--date-order day-first")
    (line,) = cli("read", path, *flags, "--date-order", "day-first").lines
    assert (line["text"], line["rating"], line["rating_scale"]) == ("Tastes of mint", 4, [1, 10])
    assert (line["date"], line["aspects"]) == ("2025-02-01", {"zing": 3})

    out = tmp_path / "out.jsonl"
    for keep in ([], ["--keep-contacts"]):
        cli("score", path, *flags, "--date-order", "day-first", "-o", out, *keep)
        assert ("jo@example.com" in out.read_text()) == bool(keep)


def test_score_prints_the_analyzers_answers_in_input_order(cli, reviews, analyzer):
    lines = cli("score", reviews).lines
    assert [line["id"] for line in lines] == IDS
    assert [line["verdict"] == "not_assessed" for line in lines] == [0, 0, 1, 1, 0]
    (alone,) = analyzer.analyze(CUSTARD)
    assert lines[0]["deception"] == pytest.approx(alone.deception, abs=1e-3)
    assert lines[0].keys() == alone.to_dict().keys()


def test_base_rate_moves_the_chance_and_a_preset_chooses_the_aspects(cli, reviews):
    low = cli("score", reviews, "--base-rate", "0.02").lines[0]
    high = cli("score", reviews, "--base-rate", "40%", "--preset", "restaurant").lines[0]
    assert low["deception"] < high["deception"]
    assert tuple(high["aspects"]) == PRESETS["restaurant"].aspects


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_scores_written_to_a_file_keep_the_reviews_own_fields(cli, reviews, tmp_path, suffix):
    out = tmp_path / f"scores.{suffix}"
    outcome = cli("score", reviews, "-o", out)
    assert (outcome.status, outcome.out) == (0, "")
    assert "Of 3 assessed" in outcome.err
    assert [(line["id"], line["rating"], line["text"]) for line in cli("read", out).lines] == ROWS


def test_score_will_not_write_over_its_input(cli, reviews):
    before = reviews.read_bytes()
    assert_refused(cli("score", reviews, "-o", reviews), "another name")
    assert reviews.read_bytes() == before


def test_similar_puts_a_near_copy_first_and_never_the_review_itself(cli, reviews):
    lines = cli("similar", reviews, "-k", 2).lines
    found = {line["id"]: [other["id"] for other in line["neighbours"]] for line in lines}
    assert list(found) == IDS
    assert (found["a7"][0], found["e1"][0], found["c9"]) == ("e1", "a7", [])
    assert len(found["a7"]) == 2
    assert all(id not in others for id, others in found.items())


def test_similar_to_a_text_gives_one_line(cli, reviews):
    (line,) = cli("similar", reviews, "--to", ROWS[1][2]).lines
    assert line["neighbours"][0] == {"id": "b2", "similarity": pytest.approx(1, abs=0.01)}


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("empty.csv", b""),
        ("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0"),
        ("numbers.csv", b"price,stock\n3,4\n5,6\n"),
        ("missing.csv", None),
    ],
)
@pytest.mark.parametrize("verb", ["read", "score", "similar"])
def test_a_file_without_reviews_gets_one_line_that_names_it(cli, tmp_path, verb, name, contents):
    if contents is not None:
        (tmp_path / name).write_bytes(contents)
    assert_refused(cli(verb, tmp_path / name), name)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score --base-rate 10", "between 0 and 1"),
        ("score --base-rate nan", "between 0 and 1"),
        ("score --base-rate some", "between 0 and 1"),
        ("score --preset shoes", "hotel"),
        ("score --models nowhere", "nowhere"),
        ("score -o scores.pdf", ".xlsx"),
        ("score -o nowhere/scores.csv", "Cannot write"),
        ("score --unheard-of", "--help"),
        ("read --column text", "FIELD=NAME"),
        ("read --column text=Comment", "Comment"),
        ("read --scale ten", "1-10"),
        ("similar -k 0", "-k"),
        ("similar --to=", "no text"),
    ],
)
def test_a_mistaken_flag_gets_one_line(cli, reviews, monkeypatch, arguments, cause):
    monkeypatch.chdir(reviews.parent)
    assert_refused(cli(*arguments.split(), reviews), cause)


@pytest.mark.parametrize("verb", ["read", "score", "similar"])
def test_a_terminal_gets_a_table_that_a_review_cannot_control(cli, reviews, monkeypatch, verb):
    with reviews.open("a") as file:
        file.write("f3,2,Too \x1b[2Jsweet \u202efor me\n")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "110")
    heading, *rows = cli(verb, reviews).out.splitlines()
    assert "text" in heading
    assert rows[0].startswith("a7")
    assert any("sweet for me" in row for row in rows)
    assert all(row.isprintable() and len(row) < 110 for row in rows)


def test_a_dash_reads_standard_input(cli, reviews, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(reviews.read_bytes())))
    assert [line["id"] for line in cli("read", "-").lines] == IDS


def test_a_pipe_that_closes_early_ends_the_command_quietly(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([command, "read", SAMPLE_PATH], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.installed
def test_the_program_scores_a_pipe_from_any_folder(command, reviews):
    done = subprocess.run(
        [command, "score", "-"], input=reviews.read_bytes(), cwd=reviews.parent, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["id"] for line in lines] == IDS
    assert 0 < lines[0]["deception"] < 1


def test_serve_will_not_listen_beyond_this_computer(cli):
    assert_refused(cli("serve", "--host", "0.0.0.0"), "127.0.0.1 only")


def test_serve_says_when_its_port_is_taken(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_refused(cli("serve", "--port", taken.getsockname()[1]), "--port")


def test_the_manual_names_every_command_and_flag():
    manual = "".join(page.read_text(encoding="utf-8") for page in MANUAL.parent.glob("*.md"))
    for name, command in typer.main.get_command(build()).commands.items():
        assert f"reviewcore {name}" in manual
        for spellings in (p.opts for p in command.params if p.opts[0].startswith("-")):
            assert any(re.search(rf"(?<![\w-]){flag}(?![\w-])", manual) for flag in spellings), (
                f"{name} {spellings[0]}"
            )


def test_the_manuals_examples_run(cli, tmp_path, monkeypatch, reviews):
    monkeypatch.chdir(tmp_path)
    pattern = r"^reviewcore ((?:read|score|similar) reviews\.csv[^|\n]*)"
    examples = re.findall(pattern, MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
    assert examples
    for example in examples:
        assert cli(*shlex.split(example)).status == 0, example
