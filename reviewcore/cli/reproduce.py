"""`reviewcore reproduce`: the two papers' tables."""

import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from reviewcore.cli.flags import ModelsFlag
from reviewcore.review import InputError
from reviewcore.training.papers.results import (
    EXPERIMENTS,
    FILE_NAME,
    Table,
    experiment_of,
    grid,
    read_results,
    update_page,
    write_results,
)


def reproduce(
    corpora: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Run the experiments on the corpora here. Default: print the shipped results.",
        ),
    ] = None,
    work: Annotated[
        Path,
        Option(metavar="DIR", file_okay=False, help="Keeps each result, so that a run resumes."),
    ] = Path(".training"),
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            dir_okay=False,
            help=f"The JSON file to add the tables to. Default for a run: {FILE_NAME} in --work.",
        ),
    ] = None,
    table: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Only this one, or these: {', '.join(EXPERIMENTS)}."),
    ] = None,
    page: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            exists=True,
            dir_okay=False,
            help="A Markdown page whose tables to renew, such as docs/papers.md.",
        ),
    ] = None,
    models: ModelsFlag = None,
) -> None:
    """Print the two papers' tables beside our figures, or run their experiments again."""
    names = list(dict.fromkeys(table or EXPERIMENTS))
    for name in names:
        if name not in EXPERIMENTS:
            raise InputError(f"There is no table {name}. Choose from {', '.join(EXPERIMENTS)}.")
    if corpora and not output:
        output = work / FILE_NAME
        _make_folder(work)
    if output:
        # A file that cannot take the results is better refused before the run than after it.
        write_results(output, [])
    for tables in _run(corpora, work, names, models) if corpora else _shipped(names, models):
        if output:
            write_results(output, tables)
        if page:
            update_page(page, tables)
        for own in tables:
            _print(own, corpora)


def _make_folder(work: Path) -> None:
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {work}: {error.strerror}. Choose another --work.") from error


def _shipped(names: Sequence[str], models: Path | None) -> Iterator[list[Table]]:
    from reviewcore.analyzer import shipped_models

    tables = read_results((models or shipped_models()) / FILE_NAME)
    yield [own for name in names for own in tables if experiment_of(own) == name]


def _run(
    corpora: Path, work: Path, names: Sequence[str], models: Path | None
) -> Iterator[list[Table]]:
    if not all(map(find_spec, ("gensim", "textblob", "transformers"))):
        raise InputError("The experiments need more packages: pip install 'reviewcore[train]'.")
    _make_folder(work)

    from reviewcore.training.papers.experiments import run_experiments
    from reviewcore.training.papers.laboratory import Effort, Laboratory
    from reviewcore.training.stages import Settings, Stages

    return run_experiments(Laboratory(Stages(corpora, work, Settings()), Effort(), models), names)


def _print(table: Table, corpora: Path | None) -> None:
    if corpora:
        from reviewcore.training.papers.case_study import with_texts

        table = with_texts(table, corpora)
    if not sys.stdout.isatty():
        from reviewcore.writing import write_rows

        rows = ({"table": table["name"]} | row for row in table["rows"])
        write_rows(rows, sys.stdout.buffer, "jsonl")
        sys.stdout.buffer.flush()
        return

    from reviewcore.cli.tables import print_table

    print_table(table["title"], grid(table), table["notes"])


def register(app: Typer) -> None:
    app.command()(reproduce)
