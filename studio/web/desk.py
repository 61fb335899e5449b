"""The queue between the event loop and the one thread that decodes photos and locates them."""

import asyncio
import logging
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from studio.web.limits import Refusal, busy
from studio.web.uploads import Upload

Answer = dict[str, Any]


class Desk:
    def __init__(self, answer: Callable[[Upload], Answer], places: int) -> None:
        self._answer, self._places = answer, places
        self._waiting: queue.SimpleQueue[tuple[Upload, Future[Answer], float]] = queue.SimpleQueue()
        self._asked: set[asyncio.Future[Answer]] = set()

    def check_room(self) -> None:
        if len(self._asked) >= self._places:
            raise busy()

    async def ask(self, upload: Upload) -> Answer:
        """Waits, on the event loop, for `attend` to answer."""
        self.check_room()
        promise: Future[Answer] = Future()
        answer = asyncio.wrap_future(promise)
        self._asked.add(answer)
        self._waiting.put((upload, promise, time.monotonic()))
        try:
            return await answer
        finally:
            self._asked.remove(answer)
            # A refusal's traceback holds this frame. Without these names, no cycle keeps the photo in memory.
            del answer, promise

    def attend(self, patience: float) -> None:
        """Answers the next photo, if one comes within so many seconds."""
        try:
            upload, promise, since = self._waiting.get(timeout=patience)
        except queue.Empty:
            return
        if not promise.set_running_or_notify_cancel():
            return
        try:
            promise.set_result({"waited": time.monotonic() - since} | self._answer(upload))
        except Refusal as refusal:
            promise.set_exception(Refusal(refusal.status, refusal.outcome, str(refusal)))
        except Exception:
            # One photo must not end the service for everyone.
            logging.getLogger(__name__).exception("A photo could not be located")
            promise.set_exception(Refusal(500, "fault", "Something went wrong with this photo. Take another."))
        finally:
            if not promise.done():
                promise.set_exception(_stopping())

    def close(self) -> None:
        """Turns away all who wait or come later."""
        self._places = 0
        with suppress(queue.Empty):
            while True:
                _, promise, _ = self._waiting.get_nowait()
                if promise.set_running_or_notify_cancel():
                    promise.set_exception(_stopping())


def _stopping() -> Refusal:
    return Refusal(503, "stopped", "The server is stopping.")
