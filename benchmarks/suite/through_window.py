"""Each feature in the real window, from the request to the repaint that shows its result."""

from collections.abc import Iterator
from contextlib import contextmanager

from suite.driving import rest, wait
from suite.measuring import stopwatch
from suite.window import annotate, calibrate, track, venue
from suite.window.user import User

CASES = annotate.CASES | calibrate.CASES | venue.CASES | track.CASES


@contextmanager
def runner(name: str) -> Iterator:
    opening = {}
    with stopwatch(opening):
        from studio.gui.app import open_window

        window = open_window()
        wait(window, lambda: window.windowHandle().isExposed())
    window.workspace.training.enable(False)

    def run(case, span):
        span.update(opening)
        answer = CASES[name](User(window, case, span), case)
        rest(window)
        return answer

    try:
        yield run
    finally:
        window.close()
