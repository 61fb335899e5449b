import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Axis, Symmetries
from studio.pose.result import Fit
from studio.project.masks import PackedMask
from studio.project.project import Edit, Project, read_document
from studio.project.records import CameraRecord, Label, LineRecord, MeshRecord, PhotoRecord
from studio.segmentation.prompt import Prompt

TURN = Pose(np.diag([-1.0, -1, 1]), np.zeros(3))
POSE = Pose(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), np.array([0.1, -0.2, 0.75]))


def records(document):
    return sorted((each for table in vars(document).values() for each in table.values()), key=lambda each: each.id)


def test_a_format_1_project_opens_whole_with_its_history(tmp_path):
    path = tmp_path / "old.studio"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    symmetries = Symmetries((TURN,), (Axis((1, 0, 0), (0, 0, 0.01)),))
    mesh = MeshRecord("brick é", tmp_path / "meshes/brick.ply", "mm", "0123abcd", "#2fd3c6", symmetries, 7, id="1-mesh")
    lens = (-0.1, 0.02, 0.001, 0.002, 0.003)
    camera = CameraRecord(Camera(400, 401, 79.5, 59.5, 160, 120, lens), "typed in", id="2-camera")
    photo = PhotoRecord(tmp_path / "photos/a.png", 160, 120, camera.id, "open", 3, 11, id="3-photo")
    removed = PhotoRecord(tmp_path.parent / "b.png", 120, 160, None, "skipped", id="4-photo")
    label = Label(
        photo.id, mesh.id, Prompt(Box(10, 20, 30, 40), ((15, 25),), ((1, 2),)),
        PackedMask.pack(np.eye(3, dtype=bool), 12, 22), POSE, 0.9, 0.95, 0.01, (Fit(POSE @ TURN, 0.4, None, 0.02),),
        (PointPair((0.01, 0.02, 0.03), (16, 26)),), by_hand=True, id="5-label",
    )  # fmt: skip
    complete, accepted = replace(photo, status="complete"), replace(label, accepted=True)
    history = [
        ("remove object", [camera, photo]),
        ("remove photo", [mesh, camera, complete, accepted]),
        ("complete photo", [mesh, camera, complete, removed, accepted]),
        ("add pose", [mesh, camera, photo, removed, label]),
        ("add photos", [mesh, camera, photo, removed]),
    ]
    with Project(path) as project:
        assert records(project.document) == history[1][1]
        project.redo()
        for title, expected in history:
            assert (project.undoable.title, records(project.document)) == (title, expected)
            project.undo()
        assert records(project.document) == [] and project.undoable is None
        project.redo()
        line = LineRecord(photo.id, ((0, 0), (9, 9)))
        project.apply(Edit("mark edge", put=[line]))
    assert read_document(path).lines[line.id] == line
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone()[0] > 1
