"""Progress on standard error, results on standard output."""

import json
import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import progress as bars
from rich.console import Console

from studio.learning.report import TrainingReport
from studio.pose.result import TRUSTED
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.calibration.result import Calibration

SECONDS_PER_LINE = 5


class _Bar(Progress):
    """A live bar on a terminal; elsewhere a line now and then, as a log needs."""

    def __init__(self, display: bars.Progress) -> None:
        self._display, self._task = display, display.add_task("Starting", total=None)
        self._remark, self._printed = "", -float("inf")

    def report(self, stage: str, fraction: float | None = None) -> None:
        if self._display.console.is_terminal:
            self._display.update(self._task, description=stage + self._remark, total=1, completed=fraction or 0)
        elif time.monotonic() - self._printed > SECONDS_PER_LINE:
            self._printed = time.monotonic()
            say(stage + ("" if fraction is None else f" ({fraction:.0%})") + self._remark)

    def preview(self, value: object) -> None:
        if isinstance(value, TrainingReport):
            self._remark = f", loss {value.loss:.2f}, {value.summary}"


class _Notes(logging.Handler):
    """Keeps what the readers log during a command's work, for `show`."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    @contextmanager
    def listening(self, name: str) -> Iterator[None]:
        logging.getLogger(name).addHandler(self)
        try:
            yield
        except BaseException:
            self.lines.clear()
            raise
        finally:
            logging.getLogger(name).removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


_CAMERA_NOTES = _Notes()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TimeElapsedColumn(),
    )
    display = bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with display, _CAMERA_NOTES.listening("studio.cameras"):
        yield _Bar(display)


def confidence_text(confidence: float) -> str:
    return f"{confidence:.2f}" + " (doubtful: check the mask, the mesh and the overlay)" * (confidence < TRUSTED)


def verdict_text(calibration: "Calibration | None") -> str:
    """Lines to add to a pose whose camera came from this calibration."""
    if calibration is None:
        return ""
    caution = [] if calibration.well_determined else ["The distance is as uncertain as the focal length."]
    return "".join(f"\n{line}" for line in (calibration.verdict, *caution, *calibration.warnings))


def some(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def say(message: str) -> None:
    print(message, file=sys.stderr)


def show(result: dict[str, Any], text: str, *, as_json: bool) -> None:
    notes, _CAMERA_NOTES.lines = _CAMERA_NOTES.lines, []
    for note in notes:
        say(note)
    result = result | {"camera_notes": notes} if notes else result
    try:
        print(json.dumps(result, allow_nan=False) if as_json else text, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        # Python would try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise StudioError(f"Cannot write the result to standard output: {error.strerror}.") from error
