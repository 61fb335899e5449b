from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from studio.geometry.bending import FACING
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, rotation_angle, seen_towards
from studio.markers.dictionaries import STANDARD, standard_dictionary
from studio.markers.finding import read_markers
from studio.synthesis.markers import photograph_markers

CAMERA, SIDE = Camera.centred(500, 480, 360), 0.05
PLACES = np.array([[110, 90], [360, 95], [115, 265], [365, 260.0]])
FIVE = standard_dictionary("5X5_100")


def photo_of(patterns, shapes, *, camera=CAMERA, depth=0.33, seed=0):
    """Each marker is tilted by 30° and rolled by another quarter turn."""
    turns = np.column_stack([[0.3, 2, 3.5, 5], np.full(4, np.radians(30)), [0.1, 0.2, 0.3, 0.4]])[: len(shapes)]
    centres = camera.rays(PLACES[: len(shapes)] * camera.width / CAMERA.width) * depth
    poses = seen_towards(Rotation.from_euler("ZXZ", turns).as_matrix() @ FACING, centres, np.zeros(3))
    return photograph_markers(patterns, shapes, poses, SIDE, camera, np.random.default_rng(seed)), poses


@pytest.mark.parametrize("name", STANDARD)
def test_patterns_are_those_that_opencv_prints(name):
    ours, theirs = standard_dictionary(name), cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{name}"))
    for marker_id in (0, len(ours) - 1):
        assert np.array_equal(ours.pattern(marker_id), cv2.aruco.generateImageMarker(theirs, marker_id, ours.cells) > 0)


@pytest.mark.parametrize("camera", [CAMERA, replace(CAMERA, distortion=(-0.3, 0.1))])
def test_ids_poses_and_shapes_of_bent_markers(camera, errors):
    photo, poses = photo_of(
        [FIVE.pattern(each) for each in (3, 17, 42, 99)], ["flat", "cylinder", "fold", "wave"], camera=camera
    )
    markers = read_markers(photo, FIVE, camera, SIDE)
    assert [(each.id, each.pose.shape) for each in markers] == [(3, "flat"), (17, "bent"), (42, "bent"), (99, "bent")]
    for index, marker in enumerate(markers):
        degrees, millimetres = errors(marker.pose.camera_from_marker, poses[index])
        assert degrees < 3
        assert millimetres < 2
        assert not marker.pose.ambiguous
        seen = camera.project(marker.pose.camera_from_marker.apply(marker.pose.surface))
        assert np.linalg.norm(seen - marker.grid, axis=-1).mean() < 0.5
        cells = marker.flattened[16:-1:16, 16:-1:16]
        assert np.array_equal(cells > cells.min() / 2 + cells.max() / 2, FIVE.pattern(marker.id))


@pytest.mark.parametrize("name", ["4X4_50", "6X6_250", "7X7_1000", "APRILTAG_36H11"])
def test_one_model_reads_every_size_of_pattern(name):
    dictionary = standard_dictionary(name)
    photo, poses = photo_of([dictionary.pattern(each) for each in (7, 7, 31)], ["crumple", "wave", "cylinder"], seed=1)
    markers = read_markers(photo, dictionary)
    assert [(each.id, each.pose) for each in markers] == [(7, None), (7, None), (31, None)]
    assert cv2.pointPolygonTest(markers[2].outline.astype(np.float32), CAMERA.project(poses.translation[2]), False) > 0


def test_markers_of_other_dictionaries_are_not_reported():
    strangers = [("5X5_1000", 500), ("4X4_50", 3), ("6X6_250", 3), ("ARUCO_ORIGINAL", 300)]
    photo, _ = photo_of([standard_dictionary(name).pattern(each) for name, each in strangers], ["fold"] * 4)
    assert read_markers(photo, FIVE) == []
    assert [each.id for each in read_markers(photo, standard_dictionary("5X5_1000"))] == [500]


def test_a_far_flat_marker_is_ambiguous_and_one_of_its_poses_is_right():
    camera = Camera.centred(40_000, 480, 360)
    photo, poses = photo_of([FIVE.pattern(5)], ["flat"], camera=camera, depth=50)
    (marker,) = read_markers(photo, FIVE, camera, SIDE)
    both = Pose.stack([marker.pose.camera_from_marker, marker.pose.twin])
    assert np.sort(np.degrees(rotation_angle(both.rotation, poses.rotation))) == pytest.approx([0, 60], abs=2)


def test_the_networks_alone_give_a_rough_pose_with_its_twin(errors):
    photo, poses = photo_of([FIVE.pattern(each) for each in range(4)], ["flat"] * 4)
    for marker, index in zip(read_markers(photo, FIVE, CAMERA, SIDE, refine=False), range(4), strict=True):
        degrees, millimetres = min(
            errors(each, poses[index]) for each in (marker.pose.camera_from_marker, marker.pose.twin)
        )
        assert degrees < 15
        assert millimetres < 20


def test_a_marker_that_fills_a_large_photo_and_one_under_a_finger():
    camera = CAMERA.resized(1440, 1080)
    photo, _ = photo_of([FIVE.pattern(8), FIVE.pattern(9)], ["cylinder", "flat"], camera=camera, depth=0.25)
    cv2.line(photo, (1200, 340), (1440, 500), (190, 140, 120), 70)
    assert [each.id for each in read_markers(photo, FIVE)] == [8, 9]


@pytest.mark.parametrize("size", [(1, 1), (7, 300), (200, 200)])
def test_a_blank_photo_has_no_markers(size):
    assert read_markers(np.zeros((*size, 3), np.uint8), FIVE) == []


def drawn(dictionary, marker_id, cell, margin):
    """As a program writes it: sharp, and facing the camera."""
    grey = np.pad(dictionary.pattern(marker_id).repeat(cell, 0).repeat(cell, 1), margin, constant_values=True)
    return np.dstack([grey * np.uint8(255)] * 3)


@pytest.mark.parametrize(("cell", "margin"), [(30, 60), (100, 100), (30, 0), (8, 0)])
def test_a_drawn_marker_is_flat_and_exact_even_with_no_margin(cell, margin):
    photo = drawn(FIVE, 7, cell, margin)
    (marker,) = read_markers(photo, FIVE, Camera.centred(len(photo), *photo.shape[:2]), SIDE)
    assert (marker.id, marker.pose.shape) == (7, "flat")
    assert marker.corners[0] == pytest.approx([margin - 0.5] * 2, abs=0.7)
    distance = SIDE * len(photo) / (7 * cell)
    assert marker.pose.camera_from_marker.translation == pytest.approx([0, 0, distance], abs=2e-4)


def test_the_outline_carries_on_beyond_the_border():
    (marker,) = read_markers(np.pad(drawn(FIVE, 7, 30, 60)[:, 70:], ((50, 50), (0, 200), (0, 0)), "edge"), FIVE)
    assert marker.corners[0] == pytest.approx([-10.5, 109.5], abs=6)


@pytest.mark.parametrize("cut", [12, 20, 26, 36])
def test_cells_beyond_the_border_give_no_wrong_id(cut):
    dictionary, ids = standard_dictionary("ARUCO_ORIGINAL"), np.random.default_rng(0).choice(1024, 12, replace=False)
    column = np.vstack([np.rot90(drawn(dictionary, each, 12, 24), turns) for turns, each in enumerate(ids)])
    markers = read_markers(cv2.GaussianBlur(column, (0, 0), 0.8)[:, 24 + cut :], dictionary, refine=False)
    assert {each.id for each in markers} <= set(ids)


def test_mirrored_markers_are_not_reported():
    photo, _ = photo_of([FIVE.pattern(each) for each in (3, 17, 42, 99)], ["flat", "cylinder", "fold", "wave"])
    assert read_markers(photo[:, ::-1].copy(), FIVE) == []
