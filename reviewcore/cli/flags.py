"""The arguments that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, BadParameter, Option

from reviewcore.cli.output import warn
from reviewcore.review import InputError

if TYPE_CHECKING:
    from reviewcore.reading import ReviewFile

WORKSPACE_VARIABLE = "REVIEWCORE_WORKSPACE"
MAX_PROBLEMS_SHOWN = 10

WorkspaceFlag = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        envvar=WORKSPACE_VARIABLE,
        file_okay=False,
        help="The folder that keeps collections and decisions.",
    ),
]
ModelsFlag = Annotated[
    Path | None, Option(metavar="DIR", help="A folder of models, in place of the shipped ones.")
]
PresetFlag = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The aspects to estimate: e-liquid, hotel, restaurant or product. "
        "Default: the file's own, or else those that fit the text.",
    ),
]


def _share(text: str) -> float:
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise BadParameter(f"Give a share between 0 and 1, as in 0.05 or 5%, not {text}.")
    return share


BaseRateFlag = Annotated[
    float | None,
    Option(
        metavar="SHARE",
        parser=_share,
        help="The share of fakes expected before any review is read, as in 0.05 or 5%. "
        "Default: 10%.",
    ),
]


class Source(NamedTuple):
    #: None for standard input.
    path: Path | None
    reviews: "ReviewFile"

    def check_output(self, output: Path | None) -> None:
        """Refuses, before any work is done, a name with no format and the file being read."""
        from reviewcore.writing import format_of

        if output:
            format_of(output)
            if self.path and output.exists() and output.samefile(self.path):
                raise InputError(f"{output} is the file being read. Give -o another name.")


def _open(
    file: Annotated[str, Argument(metavar="FILE", help="A file of reviews, or - for stdin.")],
    column: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD=NAME",
            help="The column that holds a field, as in text=Comment. FIELD= says that there is "
            "none. Repeat for several.",
        ),
    ] = None,
    aspect: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A column of aspect scores. Repeat for each one."),
    ] = None,
    scale: Annotated[
        str | None, Option(metavar="LOW-HIGH", help="The rating scale, as in 1-10.")
    ] = None,
    date_order: Annotated[
        str | None, Option(metavar="ORDER", help="day-first or month-first.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")] = None,
    fake_label: Annotated[
        str | None,
        Option(metavar="VALUE", help="The label that means fake, where labels are codes."),
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The text encoding, as in cp1252.")
    ] = None,
    html: Annotated[
        bool | None,
        Option("--html/--no-html", help="Whether the text is stored as HTML.", show_default=False),
    ] = None,
    keep_contacts: Annotated[
        bool,
        Option("--keep-contacts", help="Keep columns of contact details, which are left out."),
    ] = False,
) -> Source:
    from reviewcore.reading import OpenQuestionError, ReadOptions, open_reviews

    columns = {}
    for pair in column or ():
        field, equals, name = pair.partition("=")
        if not equals:
            raise InputError(f"Give --column as FIELD=NAME, as in text=Comment, not {pair}.")
        columns[field.strip().lower()] = name or None
    options = ReadOptions.from_dict(
        {
            "columns": columns,
            "aspects": aspect or None,
            "scale": scale,
            "date_order": date_order,
            "sheet": sheet,
            "fake_label": fake_label,
            "encoding": encoding,
            "html": html,
            "keep_contacts": keep_contacts,
        }
    )
    if file == "-":
        source = Source(None, open_reviews(sys.stdin.buffer, options, name="standard input"))
    else:
        source = Source(Path(file), open_reviews(Path(file), options))
    if source.reviews.questions:
        raise OpenQuestionError(source.reviews.questions[0])
    return source


def _report_problems(reviews: "ReviewFile") -> None:
    problems = reviews.problems
    for problem in list(problems)[:MAX_PROBLEMS_SHOWN]:
        warn(str(problem))
    if problems.refused or problems.total > MAX_PROBLEMS_SHOWN:
        warn(f"In all, {problems.refused:,} left out and {problems.kept:,} kept with a problem.")


def _with_reading_flags(
    command: Callable[..., None],
    call: Callable[[Any, dict[str, Any], dict[str, Any]], None],
    **changes: Any,
) -> Callable[..., None]:
    """`call` gets FILE, the reading flags and the command's own. `changes` redefine FILE."""
    file, *reading = inspect.signature(_open).parameters.values()
    _, *own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (file.replace(**changes), *own, *reading)]

    @functools.wraps(command)
    def run(file: Any, **values: Any) -> None:
        call(file, {p.name: values.pop(p.name) for p in reading}, values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run


def reads_file(command: Callable[..., None], optional: Any = None) -> Callable[..., None]:
    """Gives a command FILE and the reading flags in place of its first parameter, a `Source`.

    Rows with problems are reported once the command has finished. `optional` is an Argument or
    Option that names the file instead and may be left out, which makes the source None.
    """

    def call(file: str | None, reading: dict[str, Any], values: dict[str, Any]) -> None:
        source = None if file is None else _open(file, **reading)
        command(source, **values)
        if source:
            _report_problems(source.reviews)

    changes = {"annotation": Annotated[str | None, optional], "default": None} if optional else {}
    return _with_reading_flags(command, call, **changes)


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """The same for several files, all opened first. Each file in an archive is a `Source`."""

    def call(files: list[str], reading: dict[str, Any], values: dict[str, Any]) -> None:
        opened = [_open(file, **reading) for file in files]
        sources = [Source(own.path, part) for own in opened for part in own.reviews.parts]
        command(sources, **values)
        for source in sources:
            _report_problems(source.reviews)

    several = Argument(metavar="FILE...", help="Files of reviews, or - for stdin.")
    return _with_reading_flags(command, call, annotation=Annotated[list[str], several])
