"""A per-photo function that costs nothing, for real workers to import. Each "photo" is a text that says what to do."""

import os
import time
from pathlib import Path

import numpy as np

from studio.formats import bop
from studio.geometry.pose import Pose
from studio.operations.batch_photo import Options, Outcome, Task
from studio.operations.batch_plan import Plan


def cheap_plan(folder: Path, orders: list[str]) -> Plan:
    tasks = {}
    for number, order in enumerate(orders):
        (path := folder / f"{number}.txt").write_text(order)
        tasks[f"photo {number}"] = Task(1, number, path, (1, 1, 0, 0), Options(folder, None, True, False), {})
    return Plan(tasks, [])


def visits(task: Task) -> list[int]:
    """The processes that have begun this photo."""
    log = task.path.with_suffix(".log")
    return [int(word) for word in log.read_text().split()] if log.exists() else []


def cheap_poses(task: Task, progress=None) -> Outcome:
    order, first = task.path.read_text(), not visits(task)
    with task.path.with_suffix(".log").open("a") as log:
        print(os.getpid(), file=log)
    if order == "crash":
        os._exit(9)
    if order == "hang once" and first:
        time.sleep(60)
    return expected(task)


def expected(task: Task) -> Outcome:
    pose = Pose(np.eye(3), np.random.default_rng(task.image_id).random(3))
    return Outcome(tuple(bop.Result(1, task.image_id, number, 1 / 3, pose, 0.5) for number in (2, 1)))
