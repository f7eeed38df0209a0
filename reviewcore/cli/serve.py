"""`reviewcore serve`: the dashboard."""

import os
import runpy
import signal
import socket
import sys
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from reviewcore.cli.flags import WORKSPACE_VARIABLE, WorkspaceFlag
from reviewcore.review import InputError

LOOPBACK = "127.0.0.1"


def _entry_script() -> Path:
    """A wheel carries the dashboard inside the package, and a checkout has it alongside."""
    package = Path(__file__).resolve().parents[1]
    carried = package / "dashboard" / "app.py"
    return carried if carried.is_file() else package.parent / "app.py"


def _check_port(port: int) -> None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Cannot use port {port}: {cause}. Choose another with --port.") from error


def serve(
    workspace: WorkspaceFlag = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Only this computer's own address is allowed.")
    ] = LOOPBACK,
    port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="Default: the first free port from 8501."),
    ] = None,
) -> None:
    """Open the dashboard."""
    if host not in (LOOPBACK, "localhost"):
        raise InputError(
            f"The dashboard has no sign-in, so it listens on {LOOPBACK} only, not on {host}. "
            "Leave out --host, and use an SSH tunnel to reach it from another computer."
        )
    # As flags these outrank any Streamlit settings that the user's environment holds.
    flags = [f"--server.address={LOOPBACK}", "--browser.gatherUsageStats=false"]
    if port is not None:
        _check_port(port)
        flags.append(f"--server.port={port}")
    if workspace is not None:
        os.environ[WORKSPACE_VARIABLE] = str(workspace.expanduser().resolve())

    # Ctrl+C is how a server is meant to end. This runs once it has shut down.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    sys.argv = ["streamlit", "run", str(_entry_script()), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def register(app: Typer) -> None:
    app.command()(serve)
