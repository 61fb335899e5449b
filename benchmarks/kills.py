"""Kills a process at random moments while it edits a project, and checks that no acknowledged edit is lost.

    python benchmarks/kills.py FOLDER [--kills 200]

The editor adds, changes and removes labels, and undoes and redoes. After each step it reports the step’s number, which
the same transaction has written into every label, so a lost step and half a step both show.
"""

import argparse
import multiprocessing
import random
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from studio.geometry.pose import Pose
from studio.project.project import Edit, Project, write_project
from studio.project.records import Label, MeshRecord, PhotoRecord

LABELS = 20


def step_of(project):
    labels = list(project.document.labels.values())
    (step,) = {label.camera_from_object.translation[2] for label in labels}
    assert len(labels) == LABELS, "half an edit was saved"
    return int(step)


def pose_of(step):
    return Pose(np.eye(3), np.array([0, 0, float(step)]))


def edit_for_ever(path, pipe):
    """Sends the step that it is about to reach, and then the same as reached."""

    def acknowledged(step, change, *arguments):
        pipe.send((step, False))
        change(*arguments)
        pipe.send((step, True))

    with Project(path) as project:
        while True:
            step = step_of(project) + 1
            oldest, *rest = project.document.labels.values()
            labels = [Label(oldest.photo_id, oldest.mesh_id), *rest]
            put = [replace(label, camera_from_object=pose_of(step)) for label in labels]
            acknowledged(step, project.apply, Edit("move", put=put, remove=[oldest]))
            if step % 3 == 0:
                acknowledged(step - 1, project.undo)
                acknowledged(step, project.redo)


def run(folder, kills, seed=0):
    """Returns how many edits were acknowledged, and how many kills fell inside a transaction."""
    path, generator = folder / "kills.studio", random.Random(seed)
    mesh, photo = MeshRecord("part", folder / "a.ply", "mm", "", "#ffffff"), PhotoRecord(folder / "a.jpg", 640, 480)
    write_project(
        path, [mesh, photo, *(Label(photo.id, mesh.id, camera_from_object=pose_of(0)) for _ in range(LABELS))]
    )
    context, edits, interrupted = multiprocessing.get_context("spawn"), 0, 0
    for _ in range(kills):
        ours, theirs = context.Pipe(duplex=False)
        editor = context.Process(target=edit_for_ever, args=(path, theirs))
        editor.start()
        theirs.close()
        messages = [ours.recv(), ours.recv()]
        time.sleep(generator.uniform(0, 0.1))
        editor.kill()
        editor.join()
        with ours, suppress(EOFError, OSError):
            while True:
                messages.append(ours.recv())
        reached = [step for step, done in messages if done]
        edits += len(reached)
        interrupted += path.with_name(f"{path.name}-journal").exists()
        with Project(path) as project:
            assert step_of(project) in (reached[-1], messages[-1][0]), "an acknowledged edit was lost"
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return edits, interrupted


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the project is written")
    parser.add_argument("--kills", type=int, default=200)
    options = parser.parse_args()
    edits, interrupted = run(options.folder, options.kills)
    print(f"{options.kills} kills, {interrupted} inside a transaction: all {edits} acknowledged edits were kept")


if __name__ == "__main__":
    main()
