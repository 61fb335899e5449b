from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import ExifTags, Image

from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.operations import projects
from studio.operations.estimate import Estimate
from studio.pose.result import Fit
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt

CAMERA = Camera.centred(70, 64, 48)
PROMPT = Prompt(Box(1, 2, 30, 40))
RUNNER_UP = Fit(Pose(np.eye(3), np.array([0, 0, 2.0])), 0.2, 0.7, 0.1)
ESTIMATE = Estimate(
    Pose(np.eye(3), np.array([0, 0, 1.0])),
    0.9,
    0.95,
    0.01,
    (RUNNER_UP,),
    np.eye(48, 64, dtype=bool),
    CAMERA,
    "",
    "templates",
    (),
)


@pytest.fixture
def project(tmp_path):
    trimesh.creation.box().export(tmp_path / "cube.stl")
    Image.new("RGB", (64, 48)).save(tmp_path / "plain.png")
    path = tmp_path / "demo.studio"
    projects.project_from_estimate(
        path, tmp_path / "plain.png", tmp_path / "cube.stl", "cm", CAMERA, "typed in", PROMPT, ESTIMATE
    )
    with projects.open_project(path) as project:
        yield project


def only(table):
    (record,) = table.values()
    return record


def test_a_project_from_an_estimate_holds_it(project):
    document = project.document
    label = only(document.labels)
    assert (label.camera_from_object, label.alternatives) == (ESTIMATE.camera_from_object, (RUNNER_UP,))
    assert np.array_equal(label.mask.unpack(64, 48), ESTIMATE.mask)
    assert document.camera_of(document.photos[label.photo_id]).source == "typed in"
    assert document.meshes[label.mesh_id].unit == "cm"


def test_files_are_added_once_and_exif_gives_one_shared_camera(project, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 28
    paths = [tmp_path / "plain.png", tmp_path / "a.jpg", tmp_path / "b.jpg"]
    for path in paths[1:]:
        Image.new("RGB", (64, 48)).save(path, exif=exif)
    _, first, second = projects.add_photos(project, paths)
    assert len(project.document.photos) == 3
    assert first.camera_id == second.camera_id
    assert project.document.camera_of(first).source == "EXIF"
    assert projects.add_mesh(project, tmp_path / "cube.stl", "cm") == only(project.document.meshes)


def test_another_camera_takes_the_pose_and_leaves_the_mask(project):
    photo_ids = list(project.document.photos)
    projects.set_camera(project, photo_ids, CAMERA, "the same, from a file")
    assert only(project.document.labels).fit
    projects.set_camera(project, photo_ids, replace(CAMERA, fx=80), "typed in")
    assert only(project.document.labels).mask and not only(project.document.labels).fit
    with pytest.raises(StudioError, match="64×48"):
        projects.set_camera(project, photo_ids, Camera.centred(70, 640, 480), "typed in")


def test_choosing_an_alternative_keeps_the_order_of_candidates(project):
    before = only(project.document.labels)
    projects.choose_candidate(project, before, 1)
    after = only(project.document.labels)
    assert after.fit == RUNNER_UP and after.candidates == before.candidates


@pytest.mark.parametrize(("remove", "table"), [(projects.remove_photo, "photos"), (projects.remove_mesh, "meshes")])
def test_removal_takes_every_copy_along_and_undo_brings_them_back(project, remove, table):
    label = only(project.document.labels)
    second = projects.store_estimate(project, label.photo_id, label.mesh_id, PROMPT, ESTIMATE)
    remove(project, only(getattr(project.document, table)))
    assert not project.document.labels
    project.undo()
    assert project.document.labels.owned_by(label.photo_id) == [label, second]
