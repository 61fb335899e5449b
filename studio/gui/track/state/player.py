"""Which frame of the footage is on show. Frames are decoded on a thread, so the window never waits for one."""

from collections.abc import Callable

from studio.gui.state.pictures import Picture, Reader
from studio.gui.track.footage import Footage, Frame
from studio.runtime.worker import Post

KEPT_FRAMES = 4


class Player:
    def __init__(self, post: Post, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._reader = Reader(_picture, lambda: post(changed), threads=1, kept=KEPT_FRAMES)
        self._asked: list[Frame] = []
        self.footage: Footage | None = None
        self.index = 0
        """The frame that the user has gone to."""
        self.shown: int | None = None
        """The frame that `picture` and `problem` are of. It follows `index` as frames are decoded."""
        self.picture: Picture | None = None
        self.problem: str | None = None
        self.playing = False

    @property
    def count(self) -> int:
        return len(self.footage) if self.footage else 0

    def load(self, footage: Footage | None) -> None:
        self._reader.forget(lambda frame: True)
        self.footage, self.index, self.playing, self._asked = footage, 0, False, []
        self.shown = self.picture = self.problem = None
        self._changed()

    def go_to(self, index: int) -> None:
        self.index, self.playing = min(max(index, 0), max(self.count - 1, 0)), False
        self._changed()

    def play(self, on: bool) -> None:
        if on and self.index == self.count - 1:
            self.index = 0
        self.playing = on and self.count > 1
        self._changed()

    def advance(self) -> None:
        """One beat of playing. No frame is skipped: a slow computer plays slowly."""
        if self.playing and self.shown == self.index:
            self.index += 1
            self.playing = self.index < self.count - 1
            self._changed()

    def update(self) -> None:
        if self.footage is None:
            return
        wanted = self.footage.frame(self.index)
        # While scrubbing, a frame that was passed is still better than the one from before the drag.
        for frame in (*self._asked, wanted):
            picture, error = self._reader.value(frame), self._reader.error(frame)
            if picture or error:
                self.shown, self.picture, self.problem = frame.index, picture, str(error) if error else None
        arrived = self.shown == self.index
        ahead = [self.footage.frame(self.index + 1)] if arrived and self.index + 1 < self.count else []
        self._asked = [] if arrived else [*(frame for frame in self._asked if frame != wanted), wanted]
        self._reader.want([wanted, *ahead])

    def close(self) -> None:
        self.playing = False
        self._reader.close()


def _picture(frame: Frame) -> Picture:
    return Picture.of(frame.read().pixels)
