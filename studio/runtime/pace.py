"""How often a job's progress is shown."""

import time
from collections.abc import Callable

OWNERS_SHARE = 0.1
"""Of one core."""
LONGEST_WAIT = 0.5
SHARE_OF_AGE = 0.2
"""A job's news waits no longer than this share of its age, so that a short job is seen to move."""


class Pace:
    """With no GPU, a repaint takes the cores from the job. So news waits longer the more it costs to show."""

    def __init__(
        self, wall: Callable[[], float] = time.monotonic, cpu: Callable[[], float] = time.process_time
    ) -> None:
        """The clocks are in seconds, and `cpu` is that of the process which shows the news."""
        self._wall, self._cpu = wall, cpu
        self._began = self._shown_at = wall()
        self._used = cpu()

    def take_turn(self) -> bool:
        """Whether news may be shown now. If so, the next wait begins."""
        now, used = self._wall(), self._cpu()
        wait = min((used - self._used) / OWNERS_SHARE, SHARE_OF_AGE * (now - self._began), LONGEST_WAIT)
        if due := now - self._shown_at >= wait:
            self._shown_at, self._used = now, used
        return due
