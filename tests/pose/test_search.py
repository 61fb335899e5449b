from dataclasses import replace

import cv2
import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import studio
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pairs import PointPair, pair_residuals
from studio.geometry.pose import Pose, about_centre
from studio.operations.symmetries import detect_symmetries
from studio.pose.occlusion import drawn_and_hidden
from studio.pose.overlay import TRUSTED_COLOUR
from studio.pose.result import TRUSTED
from studio.rendering.model import Model, Surfaces
from studio.segmentation.colours import tightened
from studio.synthesis.looks import random_looks, shade
from studio.synthesis.sample import photograph


@pytest.fixture
def find(engine, scene):
    def find(pixels=scene.pixels, mesh=engine, camera=scene.camera, mask=scene.mask, **options):
        return studio.estimate(pixels, mesh, camera=camera, mask=mask, **options)

    return find


def assert_close(errors, found, truth, degrees, millimetres):
    measured = errors(found.camera_from_object, truth)
    assert measured[0] < degrees and measured[1] < millimetres, measured


def test_the_sample_is_found_exactly_and_the_runners_up_differ(find, scene, errors):
    found = find()
    assert_close(errors, found, scene.camera_from_object, 0.2, 0.5)
    assert found.confidence > 0.9 and found.dice > 0.97 and found.colour_mse < 0.002
    assert len(found.alternatives) >= 2
    for other in found.alternatives:
        assert errors(other.camera_from_object, found.camera_from_object)[0] > 5
        assert other.confidence < found.confidence


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("coloured", [True, False])
def test_random_poses_lights_and_finishes(find, engine, errors, seed, coloured):
    generator, camera = np.random.default_rng(seed), studio.Camera(500, 520, 250, 170, 480, 360)
    mesh = engine if coloured else Mesh(tuple(Part(part.vertices, part.faces) for part in engine.parts))
    place = generator.uniform([-0.12, -0.06, 0.5], [0.12, 0.06, 0.8])
    truth = about_centre(Rotation.random(rng=generator).as_matrix(), place, mesh.centre)
    surfaces = Surfaces(camera.resized(1440, 1080), 1)
    Model(mesh).draw(surfaces, Pose.stack([truth]))
    large = shade(surfaces, random_looks(1, generator, coloured=coloured))[0]
    light = cv2.resize(large[..., :3] ** 2 + 0.3 * (1 - large[..., 3:]), (480, 360), interpolation=cv2.INTER_AREA)
    mask = cv2.resize(large[..., 3], (480, 360), interpolation=cv2.INTER_AREA) > 0.5
    assert_close(errors, find((np.sqrt(light) * 255).astype(np.uint8), mesh, camera, mask), truth, 1.5, 5)


@pytest.mark.parametrize("change", [cv2.erode, cv2.dilate])
def test_a_slightly_wrong_mask_does_not_become_a_wrong_depth(find, scene, errors, change):
    """Three pixels all round would be 8 mm of depth to a fit of the silhouette alone."""
    mask = change(scene.mask.astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    assert_close(errors, find(mask=mask), scene.camera_from_object, 0.3, 1.2)


def test_an_occluders_border_is_not_taken_for_the_objects(find, scene, errors):
    hidden = np.zeros(scene.mask.shape, np.uint8)
    cv2.circle(hidden, (690, 600), 210, 1, cv2.FILLED)
    assert (hidden & scene.mask).sum() > 0.25 * scene.mask.sum()
    pixels = np.where(hidden[..., None], np.uint8([90, 40, 130]), scene.pixels)
    assert_close(errors, find(pixels, mask=scene.mask & ~hidden.astype(bool)), scene.camera_from_object, 0.4, 1.5)


def test_an_object_cut_by_the_photos_border(find, scene, errors):
    camera = scene.camera.cropped(0, 0, 620, 768)
    found = find(scene.pixels[:, :620], camera=camera, mask=scene.mask[:, :620])
    assert_close(errors, found, scene.camera_from_object, 0.4, 1.5)


def test_lens_distortion_is_undone_for_the_fit_and_redone_for_the_overlay(find, engine, scene, errors):
    camera = replace(scene.camera, cx=700, cy=250, distortion=(-0.9, 0.5, 0.01, -0.01))
    sources = scene.camera.warp_from(camera, np.eye(3))
    pixels, mask = (cv2.remap(each, sources, None, cv2.INTER_LINEAR) for each in (scene.pixels, scene.mask * 1.0))
    found = find(pixels, camera=camera, mask=mask)
    assert_close(errors, found, scene.camera_from_object, 0.3, 0.8)
    outline = np.abs(studio.overlay(pixels, engine, found) - np.array(TRUSTED_COLOUR)).max(2) < 25
    border = cv2.morphologyEx(found.mask.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((5, 5)))
    assert outline.sum() > 100 and border[outline].mean() > 0.98


def test_a_start_is_refined_and_traced(find, scene, errors):
    truth = scene.camera_from_object
    start = Pose(Rotation.from_rotvec([0.12, -0.12, 0.1]).as_matrix() @ truth.rotation, truth.translation + 0.02)
    found = find(start=start, trace=True)
    assert_close(errors, found, truth, 0.2, 0.5)
    first, last = found.history[0], found.history[-1]
    assert errors(first.camera_from_object, start) == pytest.approx((0, 0), abs=1e-6)
    assert last.dice > first.dice + 0.1 and last.colour_mse < first.colour_mse / 5
    assert_close(errors, find(start=start, refine=False), start, 1e-6, 1e-6)


def test_something_else_gets_a_low_confidence(find, scene):
    colours = scene.pixels.astype(int)
    cylinder = (colours[..., 2] > colours[..., 0] + 40) & ~scene.mask
    cylinder[:, :650] = False
    table = np.zeros_like(scene.mask)
    table[620:740, 60:260] = True
    ring = trimesh.creation.torus(0.05, 0.02)
    assert cylinder.sum() > 3000
    assert find(mask=cylinder).confidence < TRUSTED
    assert find(mask=table).confidence < TRUSTED
    assert find(mesh=Mesh((Part(ring.vertices, ring.faces),))).confidence < TRUSTED


@pytest.mark.parametrize("region", [np.s_[:], np.s_[300:301], np.s_[:6, :6], np.s_[::40, ::40]])
def test_odd_masks_give_a_doubtful_but_valid_pose(find, scene, region):
    mask = np.zeros_like(scene.mask)
    mask[region] = True
    found = find(mask=mask)
    assert np.isfinite(found.camera_from_object.matrix).all() and 0 <= found.confidence < TRUSTED


def test_cancelling_stops_the_search_and_the_next_one_works(find, scene, errors):
    class Impatient(studio.Progress):
        def report(self, stage, fraction=None):
            if stage == "Refining":
                raise studio.Cancelled

    with pytest.raises(studio.Cancelled):
        find(progress=Impatient())
    assert_close(errors, find(), scene.camera_from_object, 0.2, 0.5)


def pairs_of(engine, scene, count):
    points = engine.hull[:: len(engine.hull) // count][:count]
    pixels = scene.camera.project(scene.camera_from_object.apply(points))
    return [PointPair(tuple(point), tuple(pixel)) for point, pixel in zip(points, pixels, strict=True)]


def test_four_pairs_give_a_pose_and_wrong_ones_hold_it_back(find, engine, scene, errors):
    pairs = pairs_of(engine, scene, 4)
    assert_close(errors, find(pairs=pairs, refine=False), scene.camera_from_object, 0.01, 0.01)
    assert_close(errors, find(pairs=pairs), scene.camera_from_object, 0.2, 0.5)
    shifted = [PointPair(point, (x + 40, y)) for point, (x, y) in pairs]
    assert np.abs(pair_residuals(shifted, scene.camera, find(pairs=shifted).camera_from_object)).mean() < 5
    with pytest.raises(studio.StudioError, match="one line"):
        find(pairs=[PointPair((x, 0, 0), (x, 0)) for x in range(4)])


def test_a_start_alone_is_enough_with_no_segmenter(engine, scene, errors):
    truth = scene.camera_from_object
    start = Pose(Rotation.from_rotvec([0.05, -0.05, 0.04]).as_matrix() @ truth.rotation, truth.translation + 0.004)
    mask = tightened(scene.pixels, drawn_and_hidden(Model(engine), scene.camera, start, [])[0])
    assert (mask != scene.mask).sum() < 0.06 * scene.mask.sum()
    assert_close(
        errors, studio.estimate(scene.pixels, engine, camera=scene.camera, mask=mask, start=start), truth, 0.3, 1
    )


@pytest.mark.parametrize("started", [False, True])
def test_a_labelled_object_in_front_is_left_out_of_the_mask_and_the_fit(find, scene, errors, started):
    ball = trimesh.creation.icosphere(3, 0.028)
    ball, truth = Mesh((Part(ball.vertices, ball.faces),)), scene.camera_from_object
    near, far = (Pose(np.eye(3), np.array([0.055, 0.04, 0.33]) * scale) for scale in (1, 2))
    covered = drawn_and_hidden(Model(ball), scene.camera, near, [])[0]
    pixels = np.where(covered[..., None], np.uint8([90, 40, 130]), scene.pixels)
    found = find(pixels, mask=scene.mask | covered, others=[(ball, near)], start=truth if started else None)
    assert_close(errors, found, truth, 0.3, 1)
    assert (found.mask & covered).sum() < 0.03 * covered.sum() and found.confidence > 0.9
    assert np.array_equal(find(others=[(ball, far)], start=truth).mask, scene.mask)


def test_symmetric_twins_are_not_offered_as_alternatives(errors):
    box = trimesh.creation.box((0.05, 0.08, 0.12))
    mesh = Mesh((Part(box.vertices + np.array([0, 0, 0.06]), box.faces),))
    scene, symmetries = photograph(mesh, np.random.default_rng(0)), detect_symmetries(mesh)
    found = studio.estimate(scene.pixels, mesh, camera=scene.camera, mask=scene.mask)
    truth = scene.camera_from_object
    angles = [
        errors(symmetries.nearest(fit.camera_from_object, truth), truth)[0] for fit in (found, *found.alternatives)
    ]
    assert angles[0] < 0.5 and min(angles[1:]) > 5 and found.confidence > TRUSTED


def test_a_pose_that_the_photo_leaves_open_is_not_trusted():
    """The mark that tells a box's ends apart is on its underside."""
    box, mark = trimesh.creation.box((0.05, 0.08, 0.12)), trimesh.creation.box((0.015, 0.03, 0.001))
    red = np.full((8, 3), (200, 0, 0), np.uint8)
    body = Part(box.vertices + np.array([0, 0, 0.06]), box.faces)
    mesh = Mesh((body, Part(mark.vertices + np.array([0.01, 0.02, 0]), mark.faces, red)))
    scene = photograph(mesh, np.random.default_rng(0))
    found = studio.estimate(scene.pixels, mesh, camera=scene.camera, mask=scene.mask)
    assert found.dice > 0.97 and found.confidence < TRUSTED
