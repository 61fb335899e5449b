import json

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from studio.cli.propagate import commands
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, looking_along
from studio.operations.projects import read_document
from studio.operations.propagate import find_label, follow
from studio.propagation import following
from studio.propagation.matches import Matches
from studio.propagation.shots import Seed, Shot, Subject
from studio.rendering.model import Model
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT

CAMERA = Pose(looking_along(np.array([0.2, 1, -0.7]), (0, 0, -1)), np.array([0, 0.04, 0.5]))
MOTION = [
    Pose(
        Rotation.from_rotvec(np.array([0.012, 0.01, 0.05]) * step).as_matrix(), np.array([0.005 * step - 0.05, 0, 0.05])
    )
    for step in range(20)
]
TRUTH = [CAMERA @ pose for pose in MOTION]


@pytest.fixture(scope="module")
def printed(stage):
    return [stage.photo(CAMERA, [(stage.printed, pose)]) for pose in MOTION]


def followed(stage, pictures, mesh, start=0, others=()):
    """Each proposed frame's error in pixels, and the notes."""
    shots = [Shot(str(index), stage.camera, pixels.copy) for index, pixels in enumerate(pictures)]
    subject, notes = Subject("box", Model(mesh)), []
    first, *seeds = (Seed(shots[index], subject, pose) for index, pose in [(start, TRUTH[start]), *others])
    fits = {int(each.shot.name): each.fit for each in following.follow_object(shots, first, seeds, notes, SILENT)}
    return {index: stage.pixels_off(fit.camera_from_object, TRUTH[index]) for index, fit in fits.items()}, notes


def test_a_bare_mesh_is_followed_both_ways_in_number_order(stage, printed, tmp_path):
    path, ids, (seed,) = stage.project(tmp_path, printed, [(8, TRUTH[8])])
    arguments = ["follow", str(path), "--photo", "frame8.png", "--object", "box", "--json"]
    assert json.loads(CliRunner().invoke(commands, arguments).stdout) == {"proposed": 19, "doubtful": 0, "notes": []}
    labels = read_document(path).labels
    assert labels.owned_by(ids[8]) == [seed]
    for photo_id, truth in zip(ids, TRUTH, strict=True):
        assert stage.pixels_off(labels.owned_by(photo_id)[0].camera_from_object, truth) < 2.5


def test_a_plain_object_is_followed(stage):
    errors, notes = followed(stage, [stage.photo(CAMERA, [(stage.plain, pose)]) for pose in MOTION], stage.bare)
    assert len(errors) == 19 and max(errors.values()) < 3 and not notes


def test_something_that_passes_in_front_does_not_drag_the_pose(stage, printed):
    pictures = [pixels.copy() for pixels in printed]
    for index, pixels in enumerate(pictures):
        pixels[:, 290 - 9 * index :][:, :45] = printed[0][:, :45]
    errors, _ = followed(stage, pictures, Mesh((stage.printed,)))
    assert len(errors) == 19 and max(errors.values()) < 3


def test_a_lost_object_is_not_proposed_and_is_taken_up_at_the_next_label(stage, printed, monkeypatch):
    monkeypatch.setattr(following, "PATIENCE", 3)
    pictures = [*printed[:4], *[stage.photo(CAMERA, [])] * 10, *printed[14:]]
    errors, notes = followed(stage, pictures, stage.bare, others=[(17, TRUTH[17])])
    assert sorted(errors) == [1, 2, 3, 14, 15, 16, 18, 19] and max(errors.values()) < 2.5
    assert len(notes) == 1 and notes[0].startswith("Lost box in 4 to 13.")


def test_a_label_on_the_way_takes_over_but_another_copy_does_not(stage, printed):
    flipped = TRUTH[3] @ Pose.from_rotation(np.diag([-1.0, -1, 1]))
    elsewhere = Pose(TRUTH[1].rotation, TRUTH[1].translation + np.array([0.15, 0, 0]))
    errors, _ = followed(stage, printed[:6], stage.bare, others=[(1, elsewhere), (3, flipped)])
    assert sorted(errors) == [1, 2, 4, 5]
    assert max(errors[1], errors[2]) < 2 and min(errors[4], errors[5]) > 50


def test_a_flat_face_has_a_mirrored_pose(stage):
    face = stage.bare.hull[stage.bare.hull[:, 2] > 0].repeat(2, axis=0)
    far = Pose(TRUTH[0].rotation, TRUTH[0].translation * 5)
    rays = far.apply(face) / far.apply(face)[:, 2:]
    matches = Matches(face, rays, 1 / stage.camera.fx)
    mirror = matches.mirrored(far)
    assert len(matches.near(mirror, 1)) == 8 and stage.pixels_off(mirror, far) > 10


def test_wrong_names_are_explained(stage, printed, tmp_path):
    path, _, (seed,) = stage.project(tmp_path, printed[:1], [(0, TRUTH[0])])
    with pytest.raises(StudioError, match="no photo 'other"):
        find_label(path, "other.png", "box")
    with pytest.raises(StudioError, match="no object 'cup'"):
        find_label(path, "frame0.png", "cup")
    with pytest.raises(StudioError, match="no other photo"):
        follow(path, seed.id)
    with pytest.raises(StudioError, match="label that has a pose"):
        follow(path, "unknown")


def test_an_object_far_off_the_axis_of_a_fisheye_is_followed(stage, printed):
    lens = Camera(400, 400, 150, 150, 760, 300, (0.02, -0.005), fisheye=True)
    turn = Pose.from_rotation(Rotation.from_euler("y", 62, degrees=True).as_matrix())
    sources = stage.camera.warp_from(lens, turn.rotation.T)
    pictures = [cv2.remap(pixels, sources, None, cv2.INTER_CUBIC) for pixels in printed[:10]]
    shots = [Shot(str(index), lens, pixels.copy) for index, pixels in enumerate(pictures)]
    seed = Seed(shots[0], Subject("box", Model(stage.bare)), turn @ TRUTH[0])
    found = {int(each.shot.name): each.fit for each in following.follow_object(shots, seed, [], [], SILENT)}
    assert sorted(found) == list(range(1, 10))
    assert max(stage.pixels_off(turn.inverse() @ fit.camera_from_object, TRUTH[i]) for i, fit in found.items()) < 1.5
