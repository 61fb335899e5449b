"""Progress on standard error, results on standard output."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import progress as bars
from rich.console import Console

from studio.learning.report import TrainingReport
from studio.pose.result import TRUSTED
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


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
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
    print(json.dumps(result, allow_nan=False) if as_json else text)
