"""The finished photos of a batch, kept until its results are written.

Each line is JSON, and names its task. Lines are only ever added, and those of other tasks are passed over.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from studio.formats import bop
from studio.formats.failures import cause_of, reading
from studio.geometry.pose import Pose
from studio.operations.batch_photo import Outcome, Task
from studio.runtime.files import NotWritten


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.journal")


def read_journal(path: Path, tasks: Mapping[str, Task]) -> dict[str, Outcome]:
    """The outcomes that it has of these tasks, to the last bit. The photo of a torn or damaged line is done again."""
    outcomes: dict[str, Outcome] = {}
    with reading(path):
        lines = path.read_bytes().splitlines() if path.exists() else []
    for line in lines:
        with suppress(ValueError, TypeError, KeyError, OverflowError):
            entry = json.loads(line)
            results = tuple(_result(tasks[entry["task"]], *row) for row in entry["results"])
            if entry["task"] in tasks:
                outcomes[entry["task"]] = Outcome(results, tuple(entry["failures"]))
    return outcomes


def add_to_journal(path: Path, outcomes: Mapping[str, Outcome]) -> None:
    """With no outcomes, this only makes the file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            for name, outcome in outcomes.items():
                rows = [
                    (each.object_id, float(each.score), each.camera_from_object.matrix[:3].tolist(), each.seconds)
                    for each in outcome.results
                ]
                # The break comes first, to end a line that an earlier run left torn.
                file.write("\n" + json.dumps({"task": name, "results": rows, "failures": outcome.failures}))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise NotWritten(f"Cannot write {path}: {cause_of(error)}.") from error


def _result(task: Task, object_id: int, score: float, rows: list[list[float]], seconds: float) -> bop.Result:
    matrix = np.array(rows, float).reshape(3, 4)
    pose = Pose(matrix[:, :3], matrix[:, 3])
    return bop.Result(task.scene_id, task.image_id, int(object_id), float(score), pose, float(seconds))
