from dataclasses import replace

import cv2
import numpy as np
import pytest
from geometry.laws import repeatable
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from studio.geometry.arrays import normalised
from studio.geometry.camera import Camera
from studio.geometry.pose import looking_along, sphere_points
from studio.geometry.undistort import undistorted

small, tiny = st.floats(-0.03, 0.03), st.floats(-0.002, 0.002)
PLAIN = Camera(500, 510, 322, 236, 640, 480)
WIDE = Camera(170, 172, 322, 236, 640, 480, (0.01, -0.003, 0.0002, 0), fisheye=True)
FOLDING = replace(PLAIN, distortion=(-0.4,))
fisheyes = st.tuples(small, tiny, tiny, tiny).map(lambda terms: replace(WIDE, distortion=terms))
standards = st.tuples(st.floats(-0.3, 0.3), small, tiny, tiny, small, small, small, small).map(
    lambda terms: replace(PLAIN, distortion=terms)
)
SPHERE = np.vstack([[0, 0, 1], sphere_points(600)])


@repeatable
@given(fisheyes)
def test_a_fisheye_agrees_with_opencv(camera):
    points = SPHERE[SPHERE[:, 2] > 0.01]
    expected, _ = cv2.fisheye.projectPoints(points[None], np.zeros(3), np.zeros(3), camera.matrix, camera.terms)
    assert_allclose(camera.project(points), expected[0], atol=1e-8)


@repeatable
@given(fisheyes | standards)
def test_derivatives_agree_with_differences(camera):
    points, step = 2 * SPHERE[camera.sees(SPHERE)], 1e-6
    values, by_point, by_parameters = camera.linearised(points)
    assert_allclose(values, camera.project(points), atol=1e-9)
    for axis, shift in enumerate(np.eye(3) * step):
        change = camera.project(points + shift) - camera.project(points - shift)
        assert_allclose(by_point[..., axis], change / (2 * step), atol=1e-4)
    parameters = np.array([camera.fx, camera.fy, camera.cx, camera.cy, *camera.terms])
    for index, shift in enumerate(np.eye(len(parameters)) * step):
        more, less = (
            Camera(*moved[:4], 640, 480, tuple(moved[4:]), camera.fisheye).project(points)
            for moved in (parameters + shift, parameters - shift)
        )
        assert_allclose(by_parameters[..., index], (more - less) / (2 * step), atol=1e-4, rtol=1e-5)


@repeatable
@given(fisheyes | standards)
def test_directions_undo_projection(camera):
    seen = SPHERE[camera.sees(SPHERE) & (np.arccos(SPHERE[:, 2]) < 0.95 * camera.widest_angle)]
    assert_allclose(camera.directions(camera.project(seen)), seen, atol=1e-8)
    assert_allclose(camera.directions(camera.project(seen[1])), seen[1], atol=1e-8)
    assert np.isfinite(camera.rays(camera.pixel_grid()[::40, ::40] * 3)).all()


def test_a_fisheye_sees_behind_itself():
    assert WIDE.field_of_view[0] > np.pi
    assert WIDE.sees(np.array([[1, 0, -0.1], [0, 0, -1], [0, 1, -0.1]])).tolist() == [True, False, False]


def test_what_a_polynomial_folds_back_is_not_seen():
    assert FOLDING.widest_angle == pytest.approx(np.arctan(1.2**-0.5), abs=0.004)
    points = np.array([[0.8, 0, 1], [1.5, 0, 1]])
    assert ((FOLDING.project(points) > 0) & (FOLDING.project(points) < [640, 480])).all()
    assert FOLDING.sees(points).tolist() == [True, False]
    assert np.arccos(FOLDING.directions(np.zeros(2))[2]) == pytest.approx(FOLDING.widest_angle)


@pytest.mark.parametrize("towards", [(0.3, 0.2, 1), (1, 0, 0.1)])
def test_warps_agree_with_projection_on_both_sides_of_ninety_degrees(towards):
    view, rotation = Camera.centred(40, 32, 24), looking_along(np.array(towards, float)).T
    expected = WIDE.project(view.rays(view.pixel_grid()) @ rotation.T)
    assert_allclose(WIDE.warp_from(view, rotation), expected, atol=1e-3)


@pytest.mark.parametrize("camera", [WIDE, replace(PLAIN, distortion=(-0.2, 0.05))])
def test_undistorting_puts_a_spot_where_the_pinhole_sees_it(camera):
    point = normalised(np.array([0.5, -0.3, 1]))
    spot = 255 * np.exp(-((camera.pixel_grid() - camera.project(point)) ** 2).sum(-1) / 8)
    picture, pinhole = undistorted(spot.round().astype(np.uint8), camera)
    assert not pinhole.distorted
    assert_allclose(np.tensordot(picture / picture.sum(), pinhole.pixel_grid(), 2), pinhole.project(point), atol=0.1)
    assert pinhole.field_of_view[0] == pytest.approx(np.radians(130), abs=0.01) or pinhole == PLAIN


def test_undistorting_paints_no_mirror_image():
    picture, _ = undistorted(np.full((48, 64), 200, np.uint8), FOLDING, Camera.centred(20, 64, 48))
    assert (picture[24, 32], picture[24, 60]) == (200, 0)
