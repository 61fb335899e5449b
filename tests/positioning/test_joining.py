"""From exact points with known noise to a place: the joint fit, its covariance, and the choice among landmarks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import studio
from studio import Axis, Camera, Pose, Shape, Symmetries, Venue
from studio.calibration.bundle import ViewCue
from studio.calibration.observations import Observations
from studio.detection.finding import Sought
from studio.geometry.cuboid import cuboid
from studio.operations.coverage import sightlines_of
from studio.operations.loaded import estimator_for
from studio.positioning.focal import SHARED, Belief
from studio.positioning.joining import Match, Ties, joined
from studio.positioning.landmarks import Landmark
from studio.positioning.locate import Scene, placed
from studio.positioning.seeing import Seen

CAMERA = Camera.centred(800, 960, 720)
KNOWN = Belief(np.log(800), 0, "given")
VISITOR = studio.aimed_at((5.2, 3, 1.6), (5, 5, 1))
SAME = Pose.from_rotation(np.eye(3))
UPRIGHT = Axis((0, 0, 1), (0, 0, 0))
PLAIN, ROUND, HALF = Symmetries(), Symmetries(axes=(UPRIGHT,)), Symmetries.from_folds([(UPRIGHT, 2)])


def at(x, y, degrees=0):
    return Pose(Rotation.from_euler("z", degrees, degrees=True).as_matrix(), np.array([x, y, 1.0]))


A, B, C = at(5, 5, 10), at(4.3, 5.2, 70), at(5.7, 5.4, -40)


def see(mesh, venue_from_object, camera=CAMERA, generator=None):
    generator = generator or np.random.default_rng(mesh)
    points, pose = generator.uniform(0, 0.2, (40, 3)), VISITOR.inverse() @ venue_from_object
    pixels = camera.project(pose.apply(points)) + generator.normal(0, 0.3, (40, 2))
    return Seen(mesh, pose, 1, ViewCue.of(Observations(points, pixels, 0.3)))


def locate(landmarks, seen, symmetries=(), walls=(), belief=KNOWN):
    """`landmarks` are pairs of a mesh's number and a pose, in a room of 10 × 10 m."""
    floor = Shape("floor", ((0, 0), (10, 0), (10, 10), (0, 10)), 0, 0)
    sightlines = sightlines_of(Venue("plan", None, shapes=(floor, *walls)))
    sought = tuple(Sought(estimator_for(cuboid([0.2] * 3)), each, None) for each in (*symmetries, *[PLAIN] * 3))
    own = tuple(Landmark(f"Thing {index}", pose) for index, (_, pose) in enumerate(landmarks))
    return placed(Scene(sightlines, (), own, sought, tuple(mesh for mesh, _ in landmarks)), seen, CAMERA, belief, None)


def used(location):
    """The landmarks of a location, which must be the right one."""
    position = location.position
    assert np.linalg.norm(position.venue_from_camera.translation - VISITOR.translation) < 2 * position.sigma < 0.3
    return sorted(each.index for each in position.landmarks)


def test_the_gradient_of_the_ties_is_the_slope_of_their_cost():
    matches = [Match(see(index, pose), index, Landmark("", pose), SAME) for index, pose in enumerate((A, B))]
    generator, ties = np.random.default_rng(0), Ties(matches)
    bundle = joined(matches, CAMERA, KNOWN).bundle
    bundle = bundle.moved(generator.normal(0, 0.003, (1, bundle.starts[-1])))
    costs = [
        [ties.evaluate(bundle.moved(way * step[None])).cost[0] for way in (1e-6, -1e-6)]
        for step in np.eye(bundle.starts[-1])
    ]
    assert ties.evaluate(bundle).gradient[0] == pytest.approx(-np.diff(costs)[:, 0] / 2e-6, rel=1e-3, abs=0.5)


@pytest.mark.parametrize("poses", [(A,), (A, B)])
def test_the_covariance_is_that_of_the_errors_when_lens_and_landmarks_are_off(poses):
    generator, belief, squares = np.random.default_rng(0), Belief(np.log(800), 0.04, "EXIF"), []
    for _ in range(40):
        real = Camera.centred(800 * np.exp(generator.normal(0, 0.04)), 960, 720)
        real = replace(real, cx=real.cx + generator.normal(0, 6), cy=real.cy + generator.normal(0, 6))
        matches = []
        for index, pose in enumerate(poses):
            off = Pose(Rotation.from_rotvec(generator.normal(0, 0.005, 3)).as_matrix(), generator.normal(0, 0.005, 3))
            matches.append(Match(see(index, pose @ off, real, generator), index, Landmark("", pose), SAME))
        fix = joined(matches, CAMERA, belief)
        error = fix.venue_from_camera.translation - VISITOR.translation
        squares.append(error @ np.linalg.solve(fix.covariance, error))
    assert 2 < np.mean(squares) < 4


def test_a_second_landmark_sharpens_the_place_and_the_focal_length():
    blind, landmarks = Belief.before(CAMERA, None), [(0, A), (1, B)]
    one, two = (locate(landmarks, [see(0, A), see(1, B)][:count], belief=blind).position for count in (1, 2))
    assert two.sigma < 0.7 * one.sigma and two.focal_doubt < 0.7 * one.focal_doubt


@pytest.mark.parametrize(("symmetries", "turn"), [(HALF, 180), (ROUND, 77)])
def test_a_symmetric_landmark_needs_another_beside_it(symmetries, turn):
    landmarks, turned = [(0, A), (1, B)], see(0, at(5, 5, 10 + turn))
    assert locate(landmarks, [turned], [symmetries]).outcome == "ambiguous"
    assert used(locate(landmarks, [turned, see(1, B)], [symmetries])) == [0, 1]


def test_two_round_landmarks_give_a_place_together():
    assert used(locate([(0, A), (1, B)], [see(0, at(5, 5, 99)), see(1, at(4.3, 5.2, 3))], [ROUND, ROUND])) == [0, 1]


def test_two_round_landmarks_on_one_axis_do_not():
    above = replace(A, translation=A.translation + np.array([0, 0, 0.5]))
    assert locate([(0, A), (1, above)], [see(0, A), see(1, above)], [ROUND, ROUND]).outcome == "ambiguous"


def test_a_moved_landmark_is_outvoted_and_never_averaged():
    landmarks, seen = [(0, A), (1, B), (2, C)], [see(0, A), see(1, at(4.2, 5.2, 70)), see(2, C)]
    assert used(locate(landmarks, seen)) == [0, 2]
    location = locate(landmarks, seen[:2])
    assert location.outcome == "ambiguous" and "moved" in location.message


def test_a_twin_behind_a_wall_is_ruled_out_but_not_one_in_a_showcase():
    twins, wall = [(0, at(2, 8, 10)), (0, A)], Shape("wall", ((0, 7), (4, 7)), 0, 3)
    assert locate(twins, [see(0, A)]).outcome == "ambiguous"
    assert used(locate(twins, [see(0, A)], walls=[wall])) == [1]
    case = Shape("obstacle", ((4.6, 4.6), (5.4, 4.6), (5.4, 5.4), (4.6, 5.4)), 0, 1.8)
    assert locate(twins, [see(0, A)], walls=[case]).outcome == "ambiguous"


def test_no_place_is_given_outside_the_venue():
    assert locate([(0, at(5, 0.5, 10))], [see(0, A)]).outcome == "ambiguous"


def test_a_landmark_that_was_entered_twice_is_one():
    assert used(locate([(0, A), (0, A)], [see(0, A)])) == [0]


def test_a_wrong_exif_gives_way_to_the_landmarks():
    landmarks, wrong = [(0, A), (1, B), (2, C)], Belief(np.log(1100), 0.04, "EXIF")
    location = locate(landmarks, [see(mesh, pose) for mesh, pose in landmarks], belief=wrong)
    assert used(location) == [0, 1, 2] and location.position.focal_source == "estimated"


def test_the_same_frame_again_and_again_does_not_make_the_focal_length_certain():
    frame = belief = Belief(6.0, 0.1, "estimated")
    for _ in range(500):
        belief = belief.joined(frame)
    assert SHARED * frame.doubt <= belief.doubt < 0.7 * frame.doubt
