"""Runs many independent calls in worker processes.

The workers are new interpreters that import this module. Those of `multiprocessing` rerun the caller's script.
"""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from studio.runtime import faults
from studio.runtime.capacity import thread_limits, usable_cores
from studio.runtime.errors import StudioError
from studio.runtime.worker import JobFault

T = TypeVar("T")

ATTEMPTS = 2
"""A worker may die through no fault of its call, so the call gets another."""
TICK = 0.2
"""Seconds between the turns that a waiting caller gets, to report and to cancel."""


@dataclass(frozen=True)
class Crashed:
    """In place of the result of a call that ended every worker that tried it."""

    reason: str


def in_processes(
    calls: Sequence[Callable[[], T]], count: int, prepare: Callable[[], object] = tuple
) -> Generator[tuple[int, T | Crashed] | None, None, None]:
    """Each call's index and result, once, as they finish; and None at each `TICK` of waiting.

    Calls travel by name, as a `Job`'s function does. Each of the `count` workers has its share of the cores, and first
    calls `prepare`. An exception in a worker is raised here. Closing the generator ends the workers at once.
    """
    waiting, finished = queue.SimpleQueue[int](), queue.SimpleQueue[tuple[int, T | Crashed] | Exception]()
    for index in range(len(calls)):
        waiting.put(index)

    def feed(child: _Child) -> None:
        try:
            while True:
                index = waiting.get_nowait()
                finished.put((index, child.run(calls[index])))
        except queue.Empty:
            pass
        except Exception as error:
            finished.put(error)
        finally:
            child.end()

    count = min(count, len(calls))
    children = [_Child(max(usable_cores() // count, 1), prepare) for _ in range(count)]
    feeders = [threading.Thread(target=feed, args=(child,), daemon=True) for child in children]
    try:
        for feeder in feeders:
            feeder.start()
        for _ in calls:
            while (message := next_within_tick(finished)) is None:
                yield None
            if isinstance(message, Exception):
                raise message
            yield message
    finally:
        for child in children:
            child.dismiss()
        for feeder in filter(threading.Thread.is_alive, feeders):
            feeder.join()


def next_within_tick(messages: queue.SimpleQueue[T]) -> T | None:
    with suppress(queue.Empty):
        return messages.get(timeout=TICK)
    return None


class _Child:
    """A worker that is started when needed, and again after it dies. Only `dismiss` is for other threads."""

    def __init__(self, threads: int, prepare: Callable[[], object]) -> None:
        self._environment = os.environ | thread_limits(threads) | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._prepare, self._lock, self._dismissed = prepare, threading.Lock(), False
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, call: Callable[[], T]) -> T | Crashed:
        for _ in range(ATTEMPTS):
            ready = False
            try:
                if self._process is None:
                    self._start()
                    self._ask(self._prepare)
                ready = True
                return self._ask(call)
            except (EOFError, OSError, pickle.UnpicklingError) as error:
                code = self.end()
                cause = str(error) if code is None else f"exit code {code}"
        if not ready:
            raise StudioError(f"A worker process could not start ({cause}), perhaps for lack of memory.")
        return Crashed(f"It stopped its worker process each time that it was tried ({cause}).")

    def end(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.wait()

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            if process := self._process:
                process.kill()

    def _start(self) -> None:
        with self._lock:
            if self._dismissed:
                raise EOFError
            # In a session of its own, Ctrl-C reaches only the parent, which decides what it means.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._environment,
                start_new_session=True,
            )

    def _ask(self, call: Callable[[], T]) -> T:
        assert self._process and self._process.stdin and self._process.stdout
        # Twice, so that a call that cannot be loaded leaves the stream whole.
        pickle.dump(pickle.dumps(call), self._process.stdin)
        self._process.stdin.flush()
        result, error = pickle.load(self._process.stdout)
        if error:
            raise error
        return result


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faults.record_crashes()
    # The parent has already given the notes on the inputs.
    logging.getLogger("studio").setLevel(logging.ERROR)
    # What libraries print must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls = queue.SimpleQueue[bytes]()

    def listen() -> None:
        """The pipe closes however the parent ends, and then so does this process, even in the middle of a call."""
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        answer: tuple[Any, Exception | None]
        try:
            answer = pickle.loads(calls.get())(), None
        except StudioError as error:
            answer = None, error
        except Exception:
            answer = None, JobFault(traceback.format_exc())
        answers.write(pickle.dumps(answer))
        answers.flush()
