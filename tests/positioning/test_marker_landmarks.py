"""Printed markers as landmarks: placing them, and being located by them."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

import studio
from studio import Camera, Pose, PrintedMarker, Shape, StudioError, Symmetries, Venue
from studio.calibration.bundle import ViewCue
from studio.calibration.observations import Observations
from studio.cli.landmarks import commands
from studio.detection.finding import Sought
from studio.geometry.bending import sheet_grid
from studio.geometry.cuboid import cuboid
from studio.geometry.pose import mirrored_tilt
from studio.markers.result import Marker, MarkerPose
from studio.operations.loaded import estimator_for
from studio.operations.projects import create_project
from studio.operations.standing import mounted
from studio.operations.venues import set_venue
from studio.positioning.focal import Belief
from studio.positioning.landmarks import Landmark
from studio.positioning.locate import placed
from studio.positioning.markers import seen_marker
from studio.positioning.seeing import Seen
from studio.synthesis.markers import photograph_markers
from studio.web.answers import venue_json
from studio.web.limits import Limits

CAMERA = Camera.centred(700, 800, 600)
KNOWN = Belief(np.log(700), 0, "given")
MARKERS = PrintedMarker("5X5_100", 3, 0.2), PrintedMarker("5X5_100", 8, 0.3), PrintedMarker("5X5_100", 9, 0.2)
PLACES = (5, 8, 1.5), (6, 8, 1.3), (0.5, 8, 1.5)
POSES = [mounted(place, "wall") for place in PLACES]
VISITOR = studio.aimed_at((4.4, 6.6, 1.6), (5.4, 8, 1.4))
DOUBTS = np.array([0.01, 0.01, 0.003, 0.001, 0.001, 0.005])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    path = tmp_path_factory.mktemp("hall") / "hall.studio"
    with create_project(path) as opened:
        set_venue(opened, "Hall", Venue("plan", None, shapes=(Shape("floor", ((0, 0), (9, 0), (9, 9), (0, 9)), 0, 3),)))
    for marker, place in zip(MARKERS, PLACES, strict=True):
        studio.mount_marker(path, marker, place)
    return path


@pytest.fixture(scope="module")
def locator(project, tmp_path_factory):
    return studio.Locator(project, networks=tmp_path_factory.mktemp("none"))


def photo(*shown):
    """Of pairs of a marker and its `venue_from_object`. A larger marker looks like a smaller one that is nearer."""
    poses = Pose.stack([VISITOR.inverse() @ pose for _, pose in shown])
    poses = replace(poses, translation=poses.translation / [[marker.side] for marker, _ in shown])
    patterns, grey = [marker.pattern for marker, _ in shown], np.full((2, 2, 3), 150, np.uint8)
    return photograph_markers(patterns, ["flat"] * len(shown), poses, 1, CAMERA, np.random.default_rng(1), grey)


def see(index, visitor=VISITOR, mirrored=False, step=(0,) * 6):
    """An exact reading but for a `step`. If `mirrored`, the true pose is only its twin."""
    pose, twin = visitor.inverse() @ POSES[index], None
    pose = Pose(Rotation.from_rotvec(step[:3]).as_matrix() @ pose.rotation, pose.translation + step[3:])
    surface = np.pad(sheet_grid(2) * MARKERS[index].side, ((0, 0), (0, 1))).reshape(2, 2, 3)
    if mirrored:
        pose, twin = mirrored_tilt(pose), pose
    found = MarkerPose(pose, surface, "flat", np.diag(DOUBTS**2), twin)
    return seen_marker(index, Marker(MARKERS[index].id, 1, np.zeros((2, 2, 2)), np.zeros((1, 1)), found), CAMERA)


def error(location, visitor=VISITOR):
    return np.linalg.norm(location.position.venue_from_camera.translation - visitor.translation)


def test_markers_of_two_sizes_locate_a_photo_with_no_detector(locator):
    pixels = photo(*zip(MARKERS[:2], POSES, strict=False))
    known, unknown = locator.locate(pixels, camera=CAMERA), locator.locate(pixels)
    for location, most in ((known, 0.1), (unknown, 0.3)):
        assert sorted(each.index for each in location.position.landmarks) == [0, 1]
        assert error(location) < 2.5 * location.position.sigma < 2.5 * most
    assert np.mean(venue_json(locator, Limits())["landmarks"][1]["corners"], 0) == pytest.approx(PLACES[1], abs=1e-3)


def test_an_id_that_shows_twice_is_not_trusted(locator):
    location = locator.locate(photo((MARKERS[0], POSES[0]), (MARKERS[0], POSES[1])), camera=CAMERA)
    assert location.position is None
    assert "more than once" in location.message


def test_a_twin_is_refused_or_settled_by_another_marker_or_the_room(locator):
    alone = placed(locator.scene, [see(0, mirrored=True)], CAMERA, KNOWN, None)
    assert alone.position is None
    assert "tilt" in alone.message
    assert error(placed(locator.scene, [see(0, mirrored=True), see(1, mirrored=True)], CAMERA, KNOWN, None)) < 0.01
    corner = studio.aimed_at((2.5, 6.5, 1.5), PLACES[2])
    assert error(placed(locator.scene, [see(2, corner, mirrored=True)], CAMERA, KNOWN, None), corner) < 0.01


def test_an_object_settles_a_markers_twin(locator):
    standing, points = mounted((5.6, 7.6, 1), "floor"), np.random.default_rng(0).uniform(0, 0.2, (40, 3))
    pose, scene = VISITOR.inverse() @ standing, locator.scene
    observations = Observations(points, CAMERA.project(pose.apply(points)), 0.3)
    box = Seen(3, pose, 1, ViewCue.of(observations))
    sought = *scene.sought, Sought(estimator_for(cuboid([0.2] * 3)), Symmetries(), None)
    scene = replace(scene, landmarks=(*scene.landmarks, Landmark("Box", standing)), sought=sought, things=(0, 1, 2, 3))
    location = placed(scene, [box, see(0, mirrored=True)], CAMERA, KNOWN, None)
    assert [each.index for each in location.position.landmarks] == [3, 0]
    assert error(location) < 0.01


def test_sigma_is_the_spread_of_the_answers_and_one_marker_tells_no_focal_length(locator):
    steps = np.random.default_rng(0).normal(0, DOUBTS, (25, 6))
    found = [placed(locator.scene, [see(0, step=step)], CAMERA, KNOWN, None) for step in steps]
    assert 0.6 < np.sqrt(np.mean([error(each) ** 2 for each in found])) / found[0].position.sigma < 1.1
    unknown = placed(locator.scene, [see(0)], CAMERA, Belief.before(CAMERA, None), None).position
    assert unknown.focal_doubt > 0.2
    assert unknown.sigma > 0.2
    helped = placed(
        locator.scene, [see(0)], CAMERA, Belief.before(CAMERA, None), Belief(np.log(700), 0.02, "remembered")
    )
    assert error(helped) < helped.position.sigma < 0.1
    assert helped.memory


def test_reach_counts_a_marker_from_the_front_only(project):
    eyes = [(1.2, 7, 1.5), (1.2, 8.8, 1.5), (0.5, 4.2, 1.5), (4.5, 5.5, 1.5)]
    reach = studio.phone_coverage(project).at_points(np.array(eyes))
    assert reach.located.tolist() == [True, False, False, True]
    assert reach.ambiguous.tolist() == [False, False, True, False]


def test_the_command_adds_a_marker_once(project, tmp_path):
    path = shutil.copy(project, tmp_path / "hall.studio")
    words = ["landmark", "marker", str(path), "dict_4x4_50", "3", "--side", "150mm", "--at", "0,4,1.5", "--turn", "90"]
    (made,) = json.loads(CliRunner().invoke(commands, [*words, "--json"]).stdout)["landmarks"]
    assert (made["name"], made["marker"]) == ("Marker 3 2", {"dictionary": "4X4_50", "id": 3, "side": 0.15})
    assert np.array(made["venue_from_object"])[:3, 2:] == pytest.approx(np.array([[1, 0], [0, 4], [0, 1.5]]))
    for marker, problem in (
        (PrintedMarker("5X5_50", 3, 0.1), "already the landmark Marker 3"),
        (PrintedMarker("5X5_50", 50, 0.1), "no marker 50"),
        (PrintedMarker("5X5_50", 4, 150), "150mm"),
    ):
        with pytest.raises(StudioError, match=problem):
            studio.mount_marker(path, marker, (1, 1, 1))


def test_a_merge_never_leaves_one_marker_twice(project, tmp_path):
    ours, theirs = (shutil.copy(project, tmp_path / f"{name}.studio") for name in ("ours", "theirs"))
    studio.mount_marker(ours, PrintedMarker("5X5_100", 20, 0.1), (1, 1, 1))
    studio.mount_marker(theirs, PrintedMarker("5X5_100", 20, 0.1), (2, 2, 1))
    studio.mount_marker(theirs, PrintedMarker("5X5_100", 21, 0.1), (3, 3, 1))
    (conflict,) = studio.merge(ours, theirs).conflicts
    assert "Marker 20" in conflict.description
    assert sorted(each.marker.id for each in studio.read_document(ours).landmarks.values()) == [3, 8, 9, 20, 21]
