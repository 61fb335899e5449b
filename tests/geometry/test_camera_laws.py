from dataclasses import replace

import cv2
import numpy as np
import pytest
from geometry.laws import repeatable
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError

small, tiny = st.floats(-0.05, 0.05), st.floats(-0.005, 0.005)
distortions = st.just(()) | st.tuples(st.floats(-0.15, 0.3), small, tiny, tiny, small, small, small, small)
focals = st.floats(700, 3000)
cameras = st.builds(
    Camera, focals, focals, st.floats(300, 340), st.floats(220, 260), st.just(640), st.just(480), distortions
)
POINTS = np.random.default_rng(0).uniform([-0.4, -0.3, 1], [0.4, 0.3, 3], (20, 3))


@repeatable
@given(cameras)
def test_projection_agrees_with_opencv(camera):
    distortion = np.array(camera.distortion or [0.0] * 4)
    expected, _ = cv2.projectPoints(POINTS, np.zeros(3), np.zeros(3), camera.matrix, distortion)
    assert_allclose(camera.project(POINTS), expected.reshape(-1, 2), atol=1e-8)


@repeatable
@given(cameras)
def test_rays_undo_projection(camera):
    assert_allclose(camera.rays(camera.project(POINTS)), POINTS / POINTS[:, 2:], atol=1e-9)


def test_rays_reach_the_corners_of_a_wide_lens():
    camera = Camera(458.654, 457.296, 367.215, 248.375, 752, 480, (-0.2834, 0.07396, 0.00019, 0.00002))
    pixels = camera.pixel_grid()[::479, ::751]
    assert_allclose(camera.project(camera.rays(pixels)), pixels, atol=1e-6)


@repeatable
@given(cameras, st.integers(1, 5000), st.integers(1, 5000))
def test_resizing_and_cropping_move_pixels_as_they_move_the_picture(camera, x, y):
    pixels = camera.project(POINTS)
    assert_allclose(camera.resized(x, y).project(POINTS), (pixels + 0.5) * [x / 640, y / 480] - 0.5, atol=1e-8)
    assert_allclose(camera.cropped(x, y, 10, 10).project(POINTS), pixels - [x, y], atol=1e-8)


def test_a_centred_camera_looks_through_the_middle_of_its_pixels():
    camera = Camera.centred(100, 8, 5)
    assert_allclose(camera.project(np.array([0.0, 0, 1])), camera.pixel_grid().mean((0, 1)))


@pytest.mark.parametrize("change", [{"fx": 0}, {"cy": np.nan}, {"width": 0}, {"distortion": (0.1,) * 12}])
def test_impossible_cameras_are_refused(change):
    with pytest.raises(StudioError):
        replace(Camera.centred(100, 8, 5), **change)
