"""Brings errors that nothing caught, on any thread, to the window's notice."""

import logging
import sys
import threading
import traceback
from functools import partial

from studio.gui.window import Window


def catch_errors(window: Window) -> None:
    """For the rest of the process."""
    seen: set[str] = set()

    def caught(error: BaseException | None) -> None:
        if error is None or isinstance(error, SystemExit):
            return
        details = "".join(traceback.format_exception(error))
        # A painter that the traceback kept alive would crash Qt at the next paint.
        traceback.clear_frames(error.__traceback__)
        # Errors that come with every redraw must not take turns at asking for another.
        repeated, notice = details in seen, window.workspace.session.notice
        seen.add(details)
        if not (repeated and notice and notice.remedy == "error_log"):
            window.workspace.post(partial(window.workspace.session.report, error))

    class Drawing(logging.Handler):
        """vispy catches what goes wrong in its events, and only logs it."""

        def emit(self, record: logging.LogRecord) -> None:
            caught(sys.exception())

    sys.excepthook = lambda kind, error, trace: caught(error)
    threading.excepthook = lambda failure: caught(failure.exc_value)
    logging.getLogger("vispy").addHandler(Drawing(logging.ERROR))
