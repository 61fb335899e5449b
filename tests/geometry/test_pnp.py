import numpy as np
import pytest

from studio.geometry.camera import Camera
from studio.geometry.planes import other_tilt
from studio.geometry.pnp import best_pose, consensus_pose, flat_pose
from studio.geometry.pose import looking_along, seen_towards

PLAIN, FISHEYE = Camera.centred(500, 640, 480), Camera.centred(170, 640, 480, fisheye=True)
POINTS = np.random.default_rng(0).uniform(0.3, 0.5, (40, 3))
FACE = POINTS * [1, 1, 0]


def placed(points, centre_in_camera):
    return seen_towards(looking_along(np.array([0.5, 0.2, 1])), np.array(centre_in_camera), points.mean(0))


@pytest.mark.parametrize(("camera", "centre"), [(PLAIN, (0.2, 0.1, 1)), (FISHEYE, (1, 0.1, -0.05))])
def test_a_pose_is_found_through_any_lens_and_among_wrong_pairs(camera, centre):
    truth = placed(POINTS, centre)
    pixels = camera.project(truth.apply(POINTS))
    assert best_pose(POINTS, pixels, camera).matrix == pytest.approx(truth.matrix, abs=1e-4)
    pixels[:12] = np.roll(pixels[:12], 1, axis=0)
    assert consensus_pose(POINTS, pixels, camera).matrix == pytest.approx(truth.matrix, abs=1e-3)
    assert consensus_pose(POINTS[-5:], pixels[-5:], camera) is None


def test_a_face_has_a_pose_and_from_afar_a_second_one():
    near, far = placed(FACE, (0.2, 0.1, 1)), placed(FACE, (2, 1, 10))
    assert flat_pose(FACE, PLAIN.project(near.apply(FACE)), PLAIN).matrix == pytest.approx(near.matrix, abs=1e-4)
    twin = other_tilt(far, FACE, np.radians(50))
    assert PLAIN.project(twin.apply(FACE)) == pytest.approx(PLAIN.project(far.apply(FACE)), abs=0.1)
    assert other_tilt(far, FACE, np.radians(60)) is None
    assert other_tilt(far, POINTS, 0) is None
