"""Whole tables of figures for a terminal, wrapped to its width."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text


def _console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def print_heading(name: str, paragraphs: Iterable[str]) -> None:
    console = _console()
    console.rule(name)
    for paragraph in paragraphs:
        console.print(paragraph, end="\n\n")


def print_table(title: str, lines: Sequence[Sequence[str]], notes: Iterable[str]) -> None:
    """The first of the `lines` holds the headings."""
    columns = (Column(heading, overflow="fold") for heading in lines[0])
    drawn = Table(*columns, box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False)
    for line in lines[1:]:
        drawn.add_row(*(Text("".join(filter(str.isprintable, cell))) for cell in line))
    console = _console()
    console.print(title, style="bold")
    console.print(drawn)
    for note in filter(None, notes):
        console.print(note, style="dim")
    console.print()
