import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from studio.coverage.layout import Layout
from studio.coverage.venue import Shape, Venue
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Axis, Symmetries
from studio.operations.calibrate import calibration_json
from studio.operations.landmarks import add_landmark
from studio.operations.projects import remove_mesh
from studio.pose.result import Fit
from studio.positioning.landmarks import Landmark, Sign
from studio.positioning.printed import PrintedMarker
from studio.positioning.scanned import ScannedObject
from studio.project.masks import PackedMask
from studio.project.project import Edit, Project, read_document
from studio.project.records import (
    CameraRecord,
    Label,
    LandmarkRecord,
    LayoutRecord,
    LineRecord,
    MeshRecord,
    PhotoRecord,
    VenueRecord,
)
from studio.segmentation.prompt import Prompt

TURN = Pose(np.diag([-1.0, -1, 1]), np.zeros(3))
POSE = Pose(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), np.array([0.1, -0.2, 0.75]))


def records(document):
    return sorted((each for table in vars(document).values() for each in table.values()), key=lambda each: each.id)


def restored(folder, dump):
    with closing(sqlite3.connect(folder / "old.studio")) as database:
        database.executescript(Path(__file__).with_name(dump).read_text(encoding="utf-8"))
    return folder / "old.studio"


def test_a_format_1_project_opens_whole_with_its_history(tmp_path):
    path = restored(tmp_path, "format_1.sql")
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


def test_a_format_2_project_keeps_its_landmarks_and_takes_markers(tmp_path):
    path = restored(tmp_path, "format_2.sql")
    mesh = MeshRecord("statue", tmp_path / "statue.ply", "mm", "0123abcd", "#2fd3c6", id="1-mesh")
    floor = Shape("floor", ((0, 0), (9, 0), (9, 6)), 0, 3)
    venue = VenueRecord("Hall", Venue("plan", None, shapes=(floor,)), id="2-venue")
    rest = [mesh, venue, LayoutRecord(venue.id, Layout("First"), id="3-layout")]
    plain = LandmarkRecord(venue.id, mesh.id, Landmark("Statue é", POSE, (), 0.02, 0.01), id="4-landmark")
    signed = replace(plain, landmark=replace(plain.landmark, signs=(Sign("Exit", 3, (8, 1, 1)),)))
    assert records(read_document(path)) == [*rest, signed]
    with Project(path) as project:
        project.redo()
        for expected in (rest, [*rest, signed], [*rest, plain], rest):
            assert records(project.document) == expected
            project.undo()
        project.redo()
        project.redo()
        marker = add_landmark(project, PrintedMarker("4X4_50", 3, 0.1), POSE)
        assert project.document.thing_of(plain) == mesh
        assert remove_mesh(project, mesh) == ["Statue é"]
    assert list(read_document(path).landmarks.values()) == [marker]
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone()[0] > 2


def test_a_format_3_project_keeps_its_calibration_marker_and_map(tmp_path):
    with Project(restored(tmp_path, "format_3.sql")) as project:
        camera, photo, _, marker, scanned = records(project.document)
        low, high = camera.calibration.focal_interval_px
        assert low < 600 < high and camera.camera == camera.calibration.camera and photo.camera_id == camera.id
        assert calibration_json(camera.calibration)["focal_interval_px"] == [low, high]
        assert marker.marker == PrintedMarker("4X4_50", 3, 0.1) and marker.landmark == Landmark("Door", POSE)
        assert scanned.scanned == ScannedObject(tmp_path / "carton.map", "0123abcd", ((0, 0, 0), (0.1, 0.2, 0.3)))
        project.undo()
        assert records(project.document) == [camera, photo]
