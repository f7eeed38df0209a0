"""The `reviewcore` command.

Each module listed here has a `register(app)` that adds its commands. So that `--help` is instant,
a module imports anything heavy inside the command that needs it.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from reviewcore.cli.output import warn
from reviewcore.review import InputError

#: In the order in which `--help` lists their commands.
MODULES = (
    "serve",
    "reviews",
    "workspace",
    "campaigns",
    "signals",
    "models",
    "reproduce",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"reviewcore {version('reviewcore')}")
        raise typer.Exit


def build() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def reviewcore(
        version: Annotated[
            bool,
            typer.Option("--version", help="Show the version.", callback=_print_version),
        ] = False,
    ) -> None:
        """Review moderation: the chance of a fake, ratings, aspects and similar reviews.

        Commands print a table to a terminal and JSON Lines to a pipe.
        """

    for name in MODULES:
        import_module(f"{__name__}.{name}").register(app)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status. A user's mistake gets one line and status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    command = typer.main.get_command(build())
    try:
        return command.main(arguments or ["--help"], "reviewcore", standalone_mode=False) or 0
    except InputError as error:
        warn(str(error))
    except typer.TyperException as error:
        warn(f"{error.format_message().rstrip('.')} (see --help)")
    except typer.Abort:
        return 130
    return 2
