"""The `studio` command."""

import signal
import sys
import traceback
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer
from typer.main import get_group

from studio.cli import (
    calibrate,
    datasets,
    doctor,
    find,
    inspect,
    labels,
    landmarks,
    map_mesh,
    maps,
    markers,
    place,
    pose,
    positioning,
    propagate,
    scanning,
    serve,
    venues,
)
from studio.cli.terminal import say
from studio.runtime import faults, scratch
from studio.runtime.errors import StudioError
from studio.runtime.system import STOP_SIGNALS, has_display

INTERRUPTED = 128 + signal.SIGINT

app = Typer(
    help="Find where a camera stands relative to a known object. 'studio [PROJECT]' opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command("open")
def open_window(
    project: Annotated[Path | None, Argument(metavar="[PROJECT]", help="A .studio file.")] = None,
    sample: Annotated[bool, Option("--sample", help="Open the sample scene and find its pose.")] = False,
) -> None:
    """Open the window. The word 'open' may be left out."""
    if project is not None and not project.is_file():
        raise StudioError(f"There is no project file {project}.")
    if not has_display():
        raise StudioError(
            "The window needs a display, and there is none. The other commands work without: see 'studio --help'."
        )
    from studio.gui.app import run

    raise SystemExit(run(project, sample))


for group in (
    pose,
    find,
    calibrate,
    labels,
    datasets,
    propagate,
    venues,
    place,
    landmarks,
    positioning,
    scanning,
    serve,
    markers,
    map_mesh,
    maps,
    inspect,
    doctor,
):
    app.add_typer(group.commands)


def main() -> None:
    stopped_by: int = signal.SIGINT

    def stop(number: int, _: object) -> None:
        nonlocal stopped_by
        stopped_by = number
        raise KeyboardInterrupt

    # Each unwinds as Ctrl-C does. One that is ignored, as under nohup, stays so.
    for number in STOP_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)
    try:
        _run(sys.argv[1:])
    except (KeyboardInterrupt, SystemExit) as end:
        # Typer turns Ctrl-C into an exit.
        if isinstance(end, SystemExit) and end.code != INTERRUPTED:
            raise
        say("Stopped. No file was left half-written.")
        raise SystemExit(128 + stopped_by) from None
    except Exception as error:
        say(f"Error: {_explanation(error)}")
        raise SystemExit(1) from None
    finally:
        # A second Ctrl-C may have cut the tidying short.
        scratch.discard_all()


def _run(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in {*get_group(app).commands, "--help"}:
        if arguments and not arguments[0].startswith("-") and not Path(arguments[0]).exists():
            raise StudioError(f"{arguments[0]} is neither a project file nor a command. See 'studio --help'.")
        arguments.insert(0, "open")
    app(arguments, prog_name="studio")


def _explanation(error: Exception) -> str:
    if isinstance(error, StudioError):
        return str(error)
    details = "".join(traceback.format_exception(error))
    log = faults.record(f"studio {' '.join(sys.argv[1:])}\n{details}")
    where = f"The details, for a bug report, are in {log}" if log else faults.headed(details)
    return f"Something unexpected went wrong: {faults.gist(details)}.\n{where}"
