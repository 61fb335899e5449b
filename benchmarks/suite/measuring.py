"""Time and memory of a process together with all that it has started."""

import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

SAMPLE_SECONDS = 0.03
SAMPLES_PER_LISTING = 10
"""Finding the children takes a look at every process, which costs more than reading their sizes."""


def family(root: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return [root, *root.children(recursive=True)]
    return []


def usage(processes: list[psutil.Process]) -> tuple[float, float]:
    """The resident gigabytes now, and the CPU seconds so far with those of children that have ended."""
    memory = cpu = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            memory += process.memory_info().rss / 1e9
            cpu += sum(process.cpu_times()[:4])
    return memory, cpu


class Memory:
    """Samples from outside, so that the work neither slows the sampling nor is slowed by it."""

    def __init__(self, pid: int) -> None:
        self._root, self._samples, self._ended = psutil.Process(pid), [], threading.Event()
        self._thread = threading.Thread(target=self._sample)

    def __enter__(self) -> "Memory":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def peak(self, began: float = 0, ended: float = float("inf")) -> float:
        """In gigabytes, between two readings of `time.time`."""
        return max((memory for moment, memory in self._samples if began <= moment <= ended), default=0.0)

    def _sample(self) -> None:
        while not self._ended.wait(SAMPLE_SECONDS if self._samples else 0):
            if len(self._samples) % SAMPLES_PER_LISTING == 0:
                processes = family(self._root)
            self._samples.append((time.time(), usage(processes)[0]))


def watched(command: list[str], given: str = "", **options) -> tuple[str, Memory, int]:
    """Runs it with `given` as its input. Returns its output, its memory and its exit status."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, **options) as process, Memory(process.pid) as memory:
        output = process.communicate(given)[0]
    return output, memory, process.returncode


@contextmanager
def stopwatch(span: dict) -> Iterator[None]:
    """Fills `span` with when the block `began`, its `seconds`, and this process tree's `cpu` seconds and final `gb`."""
    root = psutil.Process()
    before, began, start = usage(family(root))[1], time.time(), time.perf_counter()
    yield
    seconds, (memory, cpu) = time.perf_counter() - start, usage(family(root))
    span.update(began=began, seconds=seconds, cpu=cpu - before, gb=memory)
