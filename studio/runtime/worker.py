"""Runs blocking functions in another process, so that they cannot hold the caller's GIL or crash it."""

import ctypes
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Generic, TypeVar

from studio.runtime import faults, scratch
from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.pace import Pace
from studio.runtime.progress import Progress

T = TypeVar("T")
Post = Callable[[Callable[[], None]], None]
"""Has a function called on the owner's thread, in order. It is itself called from other threads."""

RELAY_INTERVAL = 1 / 30
POLL_INTERVAL = 0.05
PATIENCE = 20.0
"""Seconds that a cancelled job may take to stop before its process is replaced."""


class JobFault(Exception):
    """An error that the job did not expect. The message is the traceback from the worker."""


class WorkerDied(StudioError):
    """The process ended in the middle of a job."""

    details = ""
    """The job, and where it crashed if that is known."""


@dataclass(eq=False)
class Job(Generic[T]):
    """A call and its callbacks. Exactly one of `on_done` and `on_error` is called, unless the job is cancelled."""

    function: Callable[..., T]
    """Called with `progress=`. It travels by name: a module's function, or a `partial` of one."""
    on_done: Callable[[T], None]
    on_error: Callable[[StudioError | JobFault], None]
    on_preview: Callable[[Any], None] = lambda value: None
    stage: str = ""
    fraction: float | None = None
    cancelled: bool = False


class _Flags(ctypes.Structure):
    # Shared memory needs no lock, which a killed process could take with it.
    _fields_ = (("cancelled", ctypes.c_bool), ("held", ctypes.c_bool))


class Worker:
    """Runs jobs in turn. Its methods, callbacks and `changed` all run on the owner's thread.

    The process starts with the first job, and again after a crash. A `background` one has the lowest priority, and
    ends after each job to give its memory back.
    """

    def __init__(self, post: Post, changed: Callable[[], None], *, background: bool = False) -> None:
        self.jobs: list[Job[Any]] = []
        """The running job, then the waiting ones."""
        self._post, self._changed, self._background = post, changed, background
        self._context = multiprocessing.get_context("spawn")
        self._flags = self._context.RawValue(_Flags)
        self._waiting: queue.SimpleQueue[Job[Any] | None] = queue.SimpleQueue()
        self._child: tuple[BaseProcess, Connection] | None = None
        self._patience = PATIENCE
        self._unfinished: list[Path] = []
        self._news: list[tuple[str, Any]] = []
        """The running job's messages that wait for their turn. Its last one does not wait."""
        self._thread = threading.Thread(target=self._supervise, name="worker", daemon=True)
        self._thread.start()

    def submit(self, job: Job[T]) -> Job[T]:
        self.jobs.append(job)
        self._waiting.put(job)
        self._changed()
        return job

    def cancel(self, job: Job[Any] | None) -> None:
        """The job's callbacks are not called from now on; the function stops at its next report."""
        if job in self.jobs and job:
            job.cancelled = True
            self.jobs.remove(job)
            self._changed()

    def hold(self, held: bool) -> None:
        """While held, the running job waits in its next report."""
        self._flags.held = held

    def close(self, patience: float = 0.0) -> None:
        """Cancels everything and ends the process, after at most `patience` seconds for its job to tidy up."""
        self._patience = patience
        for job in self.jobs:
            job.cancelled = True
        self.jobs.clear()
        self._waiting.put(None)
        self._thread.join()

    def _supervise(self) -> None:
        while job := self._waiting.get():
            if job.cancelled:
                continue
            logged = faults.log_size()
            try:
                self._run(job)
            except (EOFError, OSError):
                message = f"The worker process stopped (exit code {self._end_child()}), perhaps for lack of memory."
                death = WorkerDied(f"{message} Try again.")
                name = getattr(getattr(job.function, "func", job.function), "__name__", "unnamed")
                death.details = f"{message}\nJob: {name}. Stage: {job.stage or 'none'}.\n{faults.logged_since(logged)}"
                self._news.append(("error", death))
            except Exception:
                self._end_child()
                self._news.append(("error", JobFault(traceback.format_exc())))
            self._post_news(job)
            if self._background:
                self._end_child()
        self._end_child()

    def _run(self, job: Job[Any]) -> None:
        if self._child and not self._child[0].is_alive():
            self._end_child()
        _, pipe = self._child = self._child or self._start_child()
        self._flags.cancelled = False
        pipe.send(job.function)
        wanted_until, pace = time.monotonic(), Pace()
        while not job.cancelled or time.monotonic() - wanted_until < self._patience:
            if job.cancelled:
                self._flags.cancelled = True
            else:
                wanted_until = time.monotonic()
            if pipe.poll(POLL_INTERVAL / 5):
                kind, value = pipe.recv()
                if kind == "scratch":
                    self._unfinished.append(value)
                    continue
                self._news.append((kind, value))
                if kind not in ("report", "preview"):
                    self._unfinished.clear()
                    return
            if self._news and pace.take_turn():
                self._post_news(job)
        self._end_child()

    def _post_news(self, job: Job[Any]) -> None:
        news, self._news = self._news, []
        # A post each, so that a callback which fails does not lose the result after it.
        for kind, value in news:
            self._post(partial(self._deliver, job, kind, value))

    def _start_child(self) -> tuple[BaseProcess, Connection]:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(theirs, self._flags), daemon=True)
        process.start()
        theirs.close()
        # Every worker yields to its owner: on two cores, a window that waits its turn stalls.
        if sys.platform == "win32":
            idle, below_normal = 0x40, 0x4000
            ctypes.windll.kernel32.SetPriorityClass(process.sentinel, idle if self._background else below_normal)
        else:
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + (19 if self._background else 10)
            os.setpriority(os.PRIO_PROCESS, process.pid or 0, min(niceness, 19))
        return process, ours

    def _end_child(self) -> int | None:
        if self._child is None:
            return None
        (process, pipe), self._child = self._child, None
        process.kill()
        process.join()
        with suppress(EOFError, OSError), pipe:
            while pipe.poll():
                kind, value = pipe.recv()
                self._unfinished += [value] * (kind == "scratch")
        while self._unfinished:
            scratch.discard(self._unfinished.pop())
        return process.exitcode

    def _deliver(self, job: Job[Any], kind: str, value: Any) -> None:
        if job.cancelled:
            return
        if kind == "report":
            job.stage, job.fraction = value
        elif kind == "preview":
            job.on_preview(value)
        else:
            self.jobs.remove(job)
            (job.on_done if kind == "done" else job.on_error)(value)
        self._changed()


class _Relay(Progress):
    """Sends the newest report and preview at a rate that a window can draw."""

    def __init__(self, pipe: Connection, flags: _Flags) -> None:
        self._pipe, self._flags = pipe, flags
        self._unsent: dict[str, object] = {}
        self._stage = ""
        self._sent_at = -RELAY_INTERVAL
        # Libraries such as the downloader report from threads of their own.
        self._lock = threading.Lock()

    def report(self, stage: str, fraction: float | None = None) -> None:
        self.send("report", (stage, fraction), at_once=stage != self._stage)
        self._stage = stage
        while self._flags.held and not self._flags.cancelled:
            time.sleep(POLL_INTERVAL)
        if self._flags.cancelled:
            raise Cancelled

    def preview(self, value: object) -> None:
        self.send("preview", value, at_once=False)

    def announce(self, path: Path) -> None:
        with self._lock:
            self._pipe.send(("scratch", path))

    def send(self, kind: str, value: object, *, at_once: bool) -> None:
        with self._lock:
            self._unsent[kind] = value
            if at_once or time.monotonic() - self._sent_at >= RELAY_INTERVAL:
                unsent, self._unsent, self._sent_at = self._unsent, {}, time.monotonic()
                for message in unsent.items():
                    self._pipe.send(message)


def _serve(pipe: Connection, flags: _Flags) -> None:
    # Ctrl+C in a terminal reaches every process; the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faults.record_crashes()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    while True:
        try:
            call = pipe.recv_bytes()
        except (EOFError, OSError):
            return
        relay = _Relay(pipe, flags)
        scratch.listeners[:] = [relay.announce]
        try:
            relay.send("done", pickle.loads(call)(progress=relay), at_once=True)
        except StudioError as error:
            relay.send("error", error, at_once=True)
        except Exception:
            relay.send("error", JobFault(traceback.format_exc()), at_once=True)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        scratch.discard_all()
        os._exit(1)
