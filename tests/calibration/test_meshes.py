from dataclasses import replace

import cv2
import numpy as np
import pytest

import studio
from studio.calibration.meshes import MeshSight
from studio.geometry.camera import Camera
from studio.geometry.cuboid import cuboid
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose, looking_along, rotation_angle, seen_towards
from studio.operations.loaded import estimator_for
from studio.pose.search import NO_HINTS, Hints
from studio.rendering.model import Model, Surfaces
from studio.runtime.progress import SILENT

SIDES = (0.2, 0.12, 0.08)


def lens(degrees, width=480, **terms):
    return replace(Camera.centred(width / 2 / np.tan(np.radians(degrees) / 2), width, width * 3 // 4), **terms)


def placed(mesh, camera, share=0.6, towards=(-0.6, 0.85, -0.68)):
    """Beside the middle of the picture, with the mesh's bounding sphere across this share of the width."""
    ray = camera.directions(np.array([0.55 * camera.width, 0.52 * camera.height]))
    distance = mesh.radius * np.hypot(1, 2 * camera.fx / (share * camera.width))
    return seen_towards(looking_along(np.array(towards), (0, 0, -1)), ray * distance, mesh.centre)


def photographed(mesh, camera, pose, fineness=2):
    """The photo, through the lens and against clutter, and a mask that is a pixel too large."""
    generator, size = np.random.default_rng(0), (camera.width, camera.height)
    fine = camera.pinhole.resized(camera.width * fineness, camera.height * fineness)
    surfaces = Surfaces(fine, 1)
    Model(mesh).draw(surfaces, Pose.stack([pose]), detail=0.1)
    light = surfaces.read_albedo()[0] ** 2.2
    light[..., :3] *= 0.55 + 0.45 * (surfaces.read_geometry()[0, ..., :3] @ np.float32([0.4, -0.8, -0.4]))[..., None]
    light = cv2.resize(light, size, interpolation=cv2.INTER_AREA)
    if camera.distorted:
        light = cv2.remap(light, camera.pinhole.warp_from(camera, np.eye(3)), None, cv2.INTER_LINEAR)
    clutter = cv2.resize(generator.uniform(0.02, 0.5, (9, 13, 3)), size, interpolation=cv2.INTER_NEAREST)
    colours = cv2.GaussianBlur(light[..., :3] + (1 - light[..., 3:]) * clutter, (0, 0), 0.6) ** (1 / 2.2)
    pixels = (255 * colours + generator.normal(0, 2, colours.shape)).clip(0, 255).round().astype(np.uint8)
    return pixels, cv2.dilate((light[..., 3] > 0.5).astype(np.uint8), np.ones((3, 3))) > 0


def printed_box():
    """Each face has blotches of its own, which the plain box knows nothing of."""
    (part,) = cuboid(SIDES).parts
    corners = part.vertices[part.faces.ravel()]
    blotches = np.random.default_rng(1).integers(150, 255, (9, 9, 3), np.uint8)
    texture = cv2.resize(blotches, (360, 360), interpolation=cv2.INTER_NEAREST)
    uv = corners @ np.array([[4, 1], [-1, 4], [3, 2.5]])
    return Mesh((Part(corners, np.arange(36).reshape(-1, 3), uv=uv, texture=texture),))


def holds(found, camera):
    low, high = found.focal_interval_px
    return low < camera.fx < high


@pytest.mark.parametrize(
    ("camera", "tolerance"), [(lens(15), 0.05), (lens(120), 0.01), (lens(75, distortion=(-0.25, 0.06)), 0.015)]
)
def test_finds_the_focal_length_of_any_lens(engine, camera, tolerance):
    pose = placed(engine, camera)
    pixels, mask = photographed(engine, camera, pose)
    found = studio.calibrate(pixels, mesh=engine, mask=mask)
    assert found.focal_px == pytest.approx(camera.fx, rel=tolerance)
    assert holds(found, camera)
    assert np.degrees(rotation_angle(found.camera_from_object[0].rotation, pose.rotation)) < 2


def test_a_plain_box_stands_for_a_printed_one():
    camera, box = lens(60), printed_box()
    pixels, mask = photographed(box, camera, placed(box, camera))
    found = studio.calibrate(pixels, sides=SIDES, mask=mask)
    assert found.focal_px == pytest.approx(camera.fx, rel=0.02)
    assert holds(found, camera)
    assert found.photos[0].targets[0].ambiguous


def test_the_wrong_shape_gives_no_camera(scene):
    assert not studio.calibrate(scene.pixels, sides=SIDES, mask=scene.mask).well_determined


def test_a_distant_object_does_not_determine_the_focal_length(engine):
    camera = lens(10)
    pixels, mask = photographed(engine, camera, placed(engine, camera, share=0.18))
    found = studio.calibrate(pixels, mesh=engine, mask=mask)
    assert not found.well_determined
    assert holds(found, camera)


def test_measurements_are_not_pulled_towards_the_estimate(engine, scene):
    sight = MeshSight(estimator_for(engine), scene.pixels, scene.mask, NO_HINTS, None, SILENT)
    shifted = replace(scene.camera, cx=scene.camera.cx + 0.6, cy=scene.camera.cy - 0.4)
    seen = sight.measure(shifted, scene.camera_from_object, sight.stages - 1)
    misses = seen.pixels - scene.camera.project(scene.camera_from_object.apply(seen.points))
    pull = np.linalg.lstsq(seen.whitening.reshape(-1, 2), (seen.whitening @ misses[..., None]).ravel())[0]
    assert np.linalg.norm(pull) < 0.07


def test_pairs_give_the_start_and_the_pose_follows_another_camera(engine):
    camera = lens(50, width=1400)
    pose, points = placed(engine, camera), engine.hull[::6]
    pairs = tuple(PointPair(*pair) for pair in zip(points, camera.project(pose.apply(points)), strict=True))
    pixels, mask = photographed(engine, camera, pose, fineness=1)
    sight = MeshSight(estimator_for(engine), pixels, mask, Hints(pairs=pairs), None, SILENT)
    rough, _ = sight.start(lens(80, width=1400))
    assert rough.fx == pytest.approx(camera.fx, rel=0.03)
    assert sight.confidence > 0.8
    assert not sight.ambiguous
    other = replace(camera, fx=1.05 * camera.fx, fy=1.05 * camera.fy, cx=camera.cx + 30)
    assert np.abs(other.project(sight.pose(other).apply(points)) - camera.project(pose.apply(points))).max() < 8


def test_a_blank_photo_and_an_empty_mask_are_refused(engine, scene):
    with pytest.raises(studio.StudioError, match="Too little"):
        studio.calibrate(np.full_like(scene.pixels, 128), mesh=engine, mask=scene.mask)
    with pytest.raises(studio.StudioError, match="empty"):
        MeshSight(estimator_for(engine), scene.pixels, np.zeros_like(scene.mask), NO_HINTS, None, SILENT)
