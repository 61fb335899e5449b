from dataclasses import replace

import numpy as np
import pytest
from calibration.scenes import BLANK, BOARD, board_pose, board_scene, concluded, random_camera, surveyed
from scipy.spatial.transform import Rotation

import studio
from studio.calibration.bundle import LineCue
from studio.calibration.fitting import bundled
from studio.calibration.guides import ground_grid
from studio.calibration.intrinsics import camera_of, vector_of
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, about_centre, camera_centre, looking_along

PLAIN = Camera.centred(1000, 1280, 960)
BARREL = Camera(900, 902, 660, 470, 1280, 960, (-0.28, 0.09, 0.001, -0.002, -0.01))
FISHEYE = Camera(380, 380, 645, 470, 1280, 960, (0.01, -0.005, 0.001, 0), fisheye=True)
SITE = about_centre(looking_along(np.array([1, 0.3, -0.2]), (0, 0, -1)), np.zeros(3), np.array([5e5, 5.4e6, 300]))


@pytest.fixture
def generator():
    return np.random.default_rng(0)


def holds(interval, value):
    return interval[0] <= value <= interval[1]


def straight_edges(camera):
    corners = camera.directions(np.array([[40.0, 40], [1240, 40], [1240, 920], [40, 920]]))
    return [camera.project(np.linspace(corners[side - 1], corners[side], 40)) for side in range(4)]


@pytest.mark.parametrize("camera", [BARREL, FISHEYE])
def test_the_gradient_is_the_slope_of_the_cost(camera, generator):
    poses = [board_pose(camera, generator, 30) for _ in range(2)]
    seen = [board_scene(camera, pose, generator).subjects[0].sight.observations for pose in poses]
    seen[1] = replace(
        seen[1], whitening=generator.normal(size=(54, 2, 2)), pixel_modes=generator.normal(size=(54, 2, 1))
    )
    problem, bundle = bundled(camera, poses, seen)
    bundle = bundle.moved(generator.normal(0, 1e-4, (1, bundle.starts[-1])))
    steps = np.eye(bundle.starts[-1])[:, None] * 1e-7
    costs = np.array([[problem.evaluate(bundle.moved(sign * step)).cost[0] for step in steps] for sign in (1, -1)])
    assert problem.evaluate(bundle).gradient[0] == pytest.approx((costs[0] - costs[1]) / 2e-7, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("camera", [BARREL, FISHEYE])
def test_a_straight_edge_has_no_error_and_its_slopes_are_right(camera):
    cue = LineCue(straight_edges(camera)[1], 1)
    errors, jacobian, normals = cue.linearised(camera)
    assert np.abs(errors).max() < 1e-6
    for index, step in enumerate(np.eye(jacobian.shape[2]) * 1e-8):
        moved, _, own_normals = cue.linearised(camera_of(vector_of(camera) + step, camera))
        signs, slopes = (normals * own_normals).sum(1), jacobian[:, 0, index]
        assert signs * (moved[:, 0] - signs * errors[:, 0]) / 1e-8 == pytest.approx(
            slopes, abs=1e-3 * np.abs(slopes).max() + 0.01
        )


def test_intervals_hold_the_truth_and_are_not_idle(generator):
    held, errors, widths, turns = [], [], [], []
    for _ in range(30):
        camera = random_camera(generator)
        pose = board_pose(camera, generator, generator.uniform(15, 45))
        found = concluded([board_scene(camera, pose, generator, flaw=1)])
        truths = [camera.fx, camera.fy, camera.cx, camera.cy, camera.terms[0], *camera_centre(pose)]
        stance = found.photos[0].targets[0].stance
        intervals = [*(each.interval for each in found.parameters[:5]), *stance.position_interval]
        turn = Rotation.from_matrix(stance.camera_from_frame.rotation @ pose.rotation.T).magnitude()
        turns.append(turn / stance.orientation_within)
        held.append(list(map(holds, intervals, truths)))
        errors.append(abs(found.focal_px / camera.fx - 1))
        widths.append(np.ptp(found.focal_interval_px) / camera.fx)
        assert not found.well_determined or errors[-1] < 0.06
    assert np.mean(held, axis=0).min() >= 0.85
    assert np.median(widths) < 10 * np.median(errors)
    assert np.mean(np.less(turns, 1)) >= 0.85 and np.median(turns) > 0.2


@pytest.mark.parametrize(("ripple", "askew"), [(1.5e-4, 0), (0, 0.0015)])
def test_what_passes_for_another_principal_point_is_allowed_for(ripple, askew, generator):
    held = []
    for _ in range(12):
        camera = Camera(700, 700, 660, 470, 1280, 960, (-0.3, 0.1, *generator.choice([-askew, askew], 2), -0.02))
        pose = board_pose(camera, generator, 35, span=0.6)
        shifts = ripple * np.sin(BOARD.corners[:, [1, 0, 2]] * 22 + generator.uniform(0, 2 * np.pi, 3)) * [1, 1, 0]
        found = concluded([board_scene(camera, pose, generator, shifts=shifts)])
        stance = found.photos[0].targets[0].stance
        turn = Rotation.from_matrix(stance.camera_from_frame.rotation @ pose.rotation.T).magnitude()
        truths = {"cx": camera.cx, "cy": camera.cy, "p1": camera.terms[2], "p2": camera.terms[3]}
        held += [holds(each.interval, truths[each.name]) for each in found.parameters if each.name in truths]
        held.append(turn < stance.orientation_within)
        assert np.ptp(found.parameters[2].interval) < 60
    assert np.mean(held) >= 0.93


def test_a_board_that_faces_the_camera_gives_advice_and_no_answer(generator):
    found = concluded([board_scene(PLAIN, board_pose(PLAIN, generator, 0), generator)])
    assert not found.well_determined and not found.parameters[0].measured
    assert "not determined" in found.verdict and "Tilt the board" in found.verdict
    assert holds(found.focal_interval_px, 1000) and found.focal_interval_px[1] > 2 * found.focal_interval_px[0]


def test_a_prior_narrows_the_interval_but_determines_nothing(generator):
    scene = board_scene(PLAIN, board_pose(PLAIN, generator, 2), generator)
    found = concluded([scene], studio.FocalPrior.from_datasheet(0.004, 4e-6))
    assert found.focal_px == pytest.approx(1000, rel=0.03) and found.focal_interval_px[0] > 900
    assert not found.well_determined and "datasheet" in found.verdict


def test_a_wrong_prior_is_set_aside(generator):
    found = studio.calibrate(
        BLANK, pairs=surveyed(PLAIN, SITE, generator, 12), prior=studio.FocalPrior(1500, 0.04, "EXIF")
    )
    assert found.focal_px == pytest.approx(1000, rel=0.01)
    assert any("set aside" in warning for warning in found.warnings)


def test_only_what_the_photo_supports_is_freed(generator):
    small = concluded([board_scene(PLAIN, board_pose(PLAIN, generator, 40, span=0.06), generator)])
    assert not any(each.measured for each in small.parameters[2:]) and not small.camera.distorted
    assert (small.camera.cx, small.camera.cy) == (PLAIN.cx, PLAIN.cy) and np.ptp(small.parameters[2].interval) > 20
    many = concluded([board_scene(BARREL, board_pose(BARREL, generator, 35, span=0.7), generator) for _ in range(6)])
    assert all(each.measured for each in many.parameters[:6])
    assert many.camera.matrix == pytest.approx(BARREL.matrix, abs=3)


def test_repeats_count_once_and_other_views_do_not(generator):
    poses = [board_pose(PLAIN, generator, 25) for _ in range(5)]
    one, repeated, varied = (
        concluded([board_scene(PLAIN, pose, generator) for pose in own]) for own in (poses[:1], poses[:1] * 5, poses)
    )
    one_width, repeated_width, varied_width = (np.ptp(each.focal_interval_px) for each in (one, repeated, varied))
    assert repeated_width == pytest.approx(one_width, rel=0.15) and varied_width < one_width / 2
    assert [photo.targets[0].weight for photo in repeated.photos] == [0.2] * 5


def test_straight_edges_fix_the_lens_away_from_the_board(generator):
    scene = board_scene(BARREL, board_pose(BARREL, generator, 40, span=0.2), generator)
    lines = [edge + generator.normal(0, 0.1, edge.shape) for edge in straight_edges(BARREL)]
    without, found = concluded([scene]), concluded([replace(scene, lines=lines)])
    assert found.parameters[4].measured and found.photos[0].lines.rms_px < 0.3
    assert found.error_map[2][2] < without.error_map[2][2] / 2
    assert np.argmin(found.error_map) not in (0, np.size(found.error_map) - 1)


@pytest.mark.parametrize("camera", [PLAIN, FISHEYE])
def test_surveyed_points_give_the_camera_in_the_world(camera, generator):
    pairs = surveyed(camera, SITE, generator, 24)
    pairs[0] = pairs[0]._replace(pixel=(30.0, 30.0))
    found = studio.calibrate(BLANK, pairs=pairs[:20], checks=pairs[20:], world_from_object=np.eye(4))
    assert found.well_determined and found.camera.fisheye == camera.fisheye
    assert found.photos[0].world.position == pytest.approx(camera_centre(SITE), abs=0.1, rel=0)
    assert found.photos[0].targets[0].checks.rms_px < 4
    assert any("(30, 30)" in warning for warning in found.warnings)


def test_failed_check_points_overrule_the_fit(generator):
    checks = surveyed(Camera.centred(1200, 1280, 960), SITE, generator, 3)
    found = studio.calibrate(BLANK, pairs=surveyed(PLAIN, SITE, generator, 10), checks=checks)
    assert not found.well_determined and "check points" in found.verdict


def test_pairs_that_fit_no_camera_determine_nothing(generator):
    pairs = surveyed(PLAIN, SITE, generator, 12)
    shuffled = [pair._replace(pixel=other.pixel) for pair, other in zip(pairs, pairs[1:] + pairs[:1], strict=True)]
    assert not studio.calibrate(BLANK, pairs=shuffled).well_determined


def test_a_far_flat_thing_may_be_tilted_either_way(generator):
    camera = Camera.centred(8000, 1280, 960)
    far, near = (
        board_scene(own, board_pose(own, generator, 30, span), generator)
        for own, span in ((camera, 0.03), (PLAIN, 0.5))
    )
    assert [concluded([scene]).photos[0].targets[0].ambiguous for scene in (far, near)] == [True, False]


def test_the_ground_grid_lies_in_the_world_s_floor(generator):
    world_from_board = Pose(Rotation.from_euler("x", 180, degrees=True).as_matrix(), np.array([1.0, 2, 0]))
    pose = board_pose(BARREL, generator, 40)
    scene = board_scene(BARREL, pose, generator)
    found = concluded([replace(scene, subjects=[replace(scene.subjects[0], world_from_object=world_from_board)])])
    world_from_camera = found.photos[0].world.camera_from_frame.inverse()
    assert world_from_camera.translation == pytest.approx(world_from_board.apply(camera_centre(pose)), abs=0.01)
    lines = ground_grid(found, 0)
    assert len(lines) > 8
    for line in lines:
        rays = found.camera.directions(line) @ world_from_camera.rotation.T
        points = world_from_camera.translation - rays * world_from_camera.translation[2] / rays[:, 2:]
        assert np.ptp(points[:, :2], axis=0).min() < 1e-4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to calibrate from"),
        ({"board": BOARD, "sides": (1, 1, 1)}, "not two of them"),
        ({"pairs": [studio.PointPair((0, 0, 0), (1, 1))] * 3}, "at least 4"),
        ({"pairs": [studio.PointPair((x, 0, 0), (x, 1)) for x in range(6)]}, "not along one line"),
        ({"pairs": [studio.PointPair((0, 0, 0), (5000, 1))] * 5}, "outside the photo"),
        ({"board": BOARD, "lens": "wide"}, "not 'wide'"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(studio.StudioError, match=message):
        studio.calibrate(BLANK, **options)


def test_a_wide_lens_that_keeps_lines_straight_is_no_fisheye(generator):
    found = studio.calibrate(BLANK, pairs=surveyed(Camera.centred(370, 1280, 960), SITE, generator, 30))
    assert not found.camera.fisheye and found.focal_px == pytest.approx(370, rel=0.01)
