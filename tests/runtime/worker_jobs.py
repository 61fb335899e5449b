"""Functions for the worker to run. A spawned process imports them by name."""

import os
import time

from studio.runtime.errors import StudioError
from studio.runtime.files import replacing_folder


def process_id(progress):
    return os.getpid()


def count_to(limit, progress):
    for number in range(limit + 1):
        progress.report("Counting", number / limit)
        progress.preview(number)
    return limit


def tick(progress):
    while True:
        progress.report("Ticking")
        progress.preview(os.getpid())
        time.sleep(0.01)


def hang(progress):
    progress.preview(os.getpid())
    time.sleep(600)


def hang_while_writing(folder, progress):
    with replacing_folder(folder) as scratch:
        (scratch / "half").touch()
        hang(progress)


def refuse(progress):
    raise StudioError("The mask is empty.")


def divide(progress):
    return 1 / 0


def crash(progress):
    os._exit(3)
