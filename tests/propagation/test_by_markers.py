"""Cameras from markers that lie around, and labels carried through them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import studio
from studio.alignment.placement import Placement
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, mirrored_tilt, rotation_angle
from studio.markers.candidates import Candidate
from studio.markers.dictionaries import standard_dictionary
from studio.operations.standing import mounted
from studio.propagation.marker_cameras import scenes_of
from studio.propagation.marker_cues import ORIGIN, Arrangement, Sightings
from studio.propagation.shots import Shot
from studio.rendering.model import Model, Surfaces
from studio.runtime.progress import SILENT
from studio.synthesis.looks import plain_look, shade
from studio.synthesis.markers import photograph_markers

CAMERA = studio.Camera.centred(700, 640, 480)
LAID = Pose.stack([mounted((0.16 * np.cos(turn), 0.16 * np.sin(turn), -0.03), "floor", turn) for turn in (0, 2, 3, 5)])
EYES = [studio.aimed_at((0.35 * np.cos(turn), 0.35 * np.sin(turn), 0.55), (0, 0, 0)).inverse() for turn in range(5)]
DOUBTS = np.array([0.02, 0.02, 0.005, 0.0005, 0.0005, 0.003])
SHOTS = [Shot(f"{index}.png", CAMERA, None) for index in range(5)]


def view(eye, ids=range(4), twins=False, moved=None):
    """Noisy poses. With `twins`, each comes after its mirror image."""
    generator, seen = np.random.default_rng(eye), {}
    for key in ids:
        laid = replace(LAID[key], translation=LAID[key].translation + 0.04 * (key == moved) * np.eye(3)[0])
        exact = Placement(Pose.stack([EYES[eye] @ laid]), ORIGIN)
        pose = exact.moved(generator.normal(0, DOUBTS, (1, 6))).camera_from_object[0]
        seen[key] = [Candidate(each, np.diag(DOUBTS**2), None) for each in [mirrored_tilt(pose)] * twins + [pose]]
    return seen


def settled(*views):
    """The numbers of the photos that get a camera, each of which must be right; and the notes."""
    scenes = scenes_of(dict(zip(SHOTS, views, strict=False)), notes := [], SILENT)
    numbers = sorted(SHOTS.index(shot) for scene in scenes for shot in scene.camera_from_world)
    for number in numbers:
        motion, truth = scenes[0].motion(SHOTS[number], SHOTS[0]), EYES[number] @ EYES[0].inverse()
        assert rotation_angle(motion.rotation, truth.rotation) < np.radians(3)
        assert np.linalg.norm((motion @ EYES[0]).translation - EYES[number].translation) < 0.01
    return numbers, " ".join(notes)


def test_twins_are_settled_by_agreement_or_get_no_camera():
    assert settled(view(0, twins=True), view(1, twins=True), view(2, [1], twins=True)) == ([0, 1], "")


def test_a_chain_reaches_photos_that_share_nothing_with_the_first():
    assert settled(view(0, [0, 1]), view(1, [2, 3]), view(2)) == ([0, 1, 2], "")


def test_a_moved_marker_is_outvoted_and_places_no_camera():
    numbers, note = settled(view(0), view(1, [2], moved=2), view(2, moved=2), view(3, moved=2), view(4))
    assert numbers == [0, 2, 3, 4]
    assert "marker 2" in note
    assert settled(view(0, [1, 2]), view(1, [1, 2], moved=2))[0] == []


def test_the_gradient_is_that_of_the_cost():
    rows = [
        ((eye, 2 + key), own[0].camera_from_marker, own[0].covariance)
        for eye in (0, 1)
        for key, own in view(eye).items()
    ]
    cue, start = Sightings.of(*zip(*rows, strict=True)), Arrangement(Placement(Pose.stack([*EYES[:2], LAID]), ORIGIN))
    slopes = [
        (cue.evaluate(start.moved(step)).cost - cue.evaluate(start.moved(-step)).cost)[0] / 2e-7
        for step in 1e-7 * np.eye(36)
    ]
    assert cue.evaluate(start).gradient[0] == pytest.approx(slopes, rel=0.03, abs=8)


def table_photo(part, eye, ids):
    surfaces, family = Surfaces(CAMERA, 1), standard_dictionary("5X5_100")
    Model(Mesh((part,))).draw(surfaces, Pose.stack([eye]))
    drawn = shade(surfaces, plain_look(eye.rotation @ [0.2, -0.5, 0.84], eye.rotation[:, 2]))[0]
    table = cv2.GaussianBlur(255 * drawn[..., :3] * drawn[..., 3:] + 150 * (1 - drawn[..., 3:]), (0, 0), 0.5).astype(
        np.uint8
    )
    patterns, generator = [family.pattern(key) for key in ids], np.random.default_rng(0)
    return photograph_markers(patterns, ["flat"] * 4, eye @ LAID, 0.06, CAMERA, generator, table)


def test_a_label_crosses_a_plain_table(stage, tmp_path):
    stage = replace(stage, camera=CAMERA)
    pictures = [
        table_photo(stage.plain, EYES[index], ids) for index, ids in enumerate([range(4), range(4), range(4, 8)])
    ]
    path, ids, _ = stage.project(tmp_path, pictures, [(0, EYES[0])])
    found = studio.propagate(path, markers="5X5_100", side=0.06)
    (label,) = found.labels
    assert label.photo_id == ids[1]
    assert label.confidence > 0.5
    assert stage.pixels_off(label.camera_from_object, EYES[1]) < 2
    assert found.notes == ["No camera position was found for frame2.png: the markers do not settle it."]
    with pytest.raises(studio.StudioError, match="both"):
        studio.propagate(path, markers="5X5_100")
