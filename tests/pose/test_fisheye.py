import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import studio
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose, looking_along, sphere_points
from studio.operations.overlay import render_layers
from studio.pose.occlusion import drawn_and_hidden
from studio.pose.pnp import pose_from_pairs
from studio.rendering.depth import depth_map
from studio.rendering.model import Model

LENS = Camera(420, 422, 636, 404, 1280, 800, (0.02, -0.01, 0.002, 0), fisheye=True)
LENS_FROM_SCENE = Pose.from_rotation(Rotation.from_rotvec([-12, 65, 0], degrees=True).as_matrix())


@pytest.fixture(scope="module")
def far_out(scene):
    """The sample photo, its mask and its pose through a fisheye that is turned 66° away, by OpenCV's arithmetic."""
    grid = LENS.pixel_grid()[::4, ::4]
    plane = cv2.fisheye.undistortPoints(grid.reshape(1, -1, 2), LENS.matrix, LENS.terms)[0]
    points = LENS_FROM_SCENE.inverse().apply(np.column_stack([plane, np.ones(len(plane))]))
    points[:, 2] = np.maximum(points[:, 2], 1e-3 * np.linalg.norm(points, axis=1))
    coarse = scene.camera.project(points).reshape(grid.shape).astype(np.float32)
    sources = cv2.remap(coarse, np.float32(LENS.pixel_grid() / 4), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    pixels = cv2.remap(cv2.GaussianBlur(scene.pixels, (0, 0), 0.8), sources, None, cv2.INTER_LINEAR)
    mask = cv2.remap(scene.mask * np.uint8(255), sources, None, cv2.INTER_LINEAR) > 127
    return pixels, mask, LENS_FROM_SCENE @ scene.camera_from_object


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def test_a_pose_far_off_the_axis_is_found(far_out, engine, errors):
    pixels, mask, truth = far_out
    found = studio.estimate(pixels, engine, camera=LENS, mask=mask, symmetries=studio.Symmetries())
    degrees, millimetres = errors(found.camera_from_object, truth)
    assert degrees < 1 and millimetres < 4
    assert found.to_json()["fisheye"] is True


def test_the_overlay_and_the_silhouette_follow_the_lens(far_out, engine):
    pixels, mask, truth = far_out
    outline = np.zeros(mask.shape, np.uint8)
    cv2.fillPoly(outline, [np.int32(line.round()) for line in render_layers(pixels, engine, LENS, truth).outline], 1)
    assert overlap(outline > 0, mask) > 0.94
    model, nearer = Model(engine), Pose(truth.rotation, 0.8 * truth.translation)
    drawn, hidden = drawn_and_hidden(model, LENS, truth, [(model, nearer)])
    assert overlap(drawn, mask) > 0.97
    assert hidden[mask].mean() > 0.7


@pytest.mark.parametrize("towards", [(0, 0, 1), (1, 0, 1), (1, -0.1, 0.3), (0, 1, 0.9)])
def test_depths_lead_back_to_the_mesh(engine, towards):
    camera = LENS.resized(320, 200)
    pose = Pose.from_rotation(looking_along(np.array(towards, float)).T) @ Pose(np.eye(3), np.array([0, 0, 0.4]))
    depths = depth_map(Model(engine), camera, pose)
    covered = np.isfinite(depths)
    points = pose.inverse().apply(camera.rays(camera.pixel_grid()[covered]) * depths[covered, None])
    assert np.allclose([points.min(0)[:2], points.max(0)[:2]], engine.bounds[:, :2], atol=0.01)


def test_pairs_on_both_sides_of_ninety_degrees_give_the_pose(errors):
    truth = Pose(Rotation.from_rotvec([0.3, 1, -2]).as_matrix(), np.array([1, 0.2, 0.05]))
    points = 0.3 * sphere_points(8)
    pairs = list(map(PointPair, points, LENS.project(truth.apply(points))))
    assert errors(pose_from_pairs(pairs, LENS), truth) == pytest.approx((0, 0), abs=0.01)
