"""The state behind the photo list, with no window."""

import random
from dataclasses import replace

import numpy as np

from studio.geometry.pose import Pose
from studio.gui.state.catalogue import KINDS, Catalogue, Filter
from studio.gui.state.reviewing import view_counts
from studio.operations import projects
from studio.project.project import Edit
from studio.project.records import Label, MeshRecord, PhotoRecord


def test_following_edits_gives_what_reading_afresh_would(tmp_path):
    chance, pose = random.Random(0), Pose(np.eye(3), np.array([0, 0, 1.0]))
    mesh = MeshRecord("cube", tmp_path / "cube.ply", "mm", "digest", "#ffffff")
    with projects.create_project(tmp_path / "work.studio") as project:
        project.apply(Edit("add", [mesh, *(PhotoRecord(tmp_path / f"{n}.jpg", 4, 3) for n in range(12))]))
        catalogue = Catalogue(project.document)
        project.listeners.append(lambda: catalogue.follow(project.document, project.changed_rows))
        assert [photo.path.stem for photo in catalogue.photos] == [str(n) for n in range(12)]
        for _ in range(120):
            photo = chance.choice(catalogue.photos)
            labels = project.document.labels.owned_by(photo.id)
            match chance.randrange(7):
                case 0 | 1:
                    label = Label(photo.id, mesh.id, camera_from_object=pose, confidence=chance.random())
                    project.apply(Edit("label", [label]))
                case 2:
                    projects.set_photo_status(project, [photo.id], chance.choice(["open", "complete", "skipped"]))
                case 3:
                    project.apply(Edit("remove", remove=labels[:1]))
                case 4:
                    project.apply(Edit("move", [replace(photo, path=tmp_path / f"{chance.random()}.jpg")]))
                case 5 if project.undoable.title != "add":
                    project.undo()
                case 6:
                    catalogue.set_filter(Filter(chance.choice(list(KINDS)), chance.choice([None, mesh.id])))
            fresh = Catalogue(project.document)
            fresh.set_filter(catalogue.filter)
            assert vars(catalogue) == vars(fresh)


def test_the_cells_of_the_viewpoint_map_have_equal_areas():
    directions = np.random.default_rng(0).normal(size=(160_000, 3))
    counts = view_counts(directions / np.linalg.norm(directions, axis=1, keepdims=True))
    assert counts.sum() == 160_000 and counts.max() < 1.3 * counts.min()
