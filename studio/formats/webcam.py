"""Frames from a camera that is plugged in."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from threading import Event

import cv2

from studio.formats.video import quiet_opencv
from studio.geometry.arrays import Pixels
from studio.runtime.errors import StudioError

SETTLING = 0.7
"""Seconds in which a webcam is still finding its exposure."""


@dataclass(frozen=True, eq=False)
class Webcam:
    device: int = 0
    seconds: float | None = None
    """How long to film. Without it, until `stop` is set."""
    stop: Event = field(default_factory=Event)

    @staticmethod
    def named(source: object) -> "Webcam | None":
        """For the text "webcam" or "webcam:1"."""
        found = re.fullmatch(r"webcam(?::(\d{1,2}))?", source) if isinstance(source, str) else None
        return Webcam(int(found[1] or 0)) if found else None

    def frames(self, size: tuple[int, int] | None = None) -> Iterator[tuple[Pixels, float]]:
        """RGB, each with its time in seconds. The width and height are a wish, which the device may not grant."""
        with quiet_opencv():
            capture = cv2.VideoCapture(self.device)
        try:
            for name, value in zip((cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT), size or (), strict=False):
                capture.set(name, value)
            if not capture.grab():
                raise StudioError(
                    f"Cannot open webcam {self.device}: none is connected, another program has it, or access is denied."
                )
            start = time.monotonic() + SETTLING
            while not self.stop.is_set() and (read := capture.read())[0]:
                if (now := time.monotonic() - start) >= 0:
                    yield cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB), now
                if self.seconds is not None and now >= self.seconds:
                    return
        finally:
            capture.release()
