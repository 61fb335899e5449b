import numpy as np
import pytest

from studio.coverage.aiming import aimed, aimed_at, angles
from studio.coverage.lenses import PRESETS, datasheet_camera
from studio.runtime.errors import StudioError


@pytest.mark.parametrize(
    ("size", "fields"),
    [
        ((1920, 1080), (110, 58)),
        ((1920, 1080), (90, 59)),
        ((1920, 1080), (10, 5)),
        ((1920, 1080), (30, 18)),
        ((1080, 1920), (56, 103)),
        ((2688, 1520), (180, 95)),
        ((1000, 1000), (80, 80)),
    ],
)
def test_both_fields_of_view_are_honoured_out_to_the_corners(size, fields):
    camera = datasheet_camera(*size, *np.radians(fields))
    assert np.degrees(camera.field_of_view[:2]) == pytest.approx(fields, abs=0.01)
    corner = np.zeros((1, 2))
    assert camera.project(camera.directions(corner)) == pytest.approx(corner, abs=0.01)


def test_barrel_distortion_and_not_stretched_pixels_explains_a_wide_lens():
    camera = datasheet_camera(1920, 1080, *np.radians([110, 60]))
    assert camera.distorted
    assert camera.fx == pytest.approx(camera.fy)
    assert not datasheet_camera(1920, 1080, np.radians(110)).distorted


def test_a_round_fisheye_sees_nothing_in_its_dark_corners():
    camera, off_axis = PRESETS["Fisheye 180°, 9 MP"], np.radians([89, 95])
    rays = np.stack([np.sin(off_axis) / np.sqrt(2), np.sin(off_axis) / np.sqrt(2), np.cos(off_axis)], axis=-1)
    assert camera.sees(rays).tolist() == [True, False]


@pytest.mark.parametrize("fields", [(0,), (np.nan,), (180,), (400, 90), (60, 120)])
def test_impossible_figures_are_refused(fields):
    with pytest.raises(StudioError):
        datasheet_camera(1920, 1080, *np.radians(fields))


def test_pan_turns_towards_y_and_tilt_turns_down():
    right, down, forward = aimed((1, 2, 3), np.pi / 2, np.pi / 6).rotation.T
    assert forward == pytest.approx([0, np.sqrt(0.75), -0.5])
    assert right == pytest.approx([1, 0, 0])
    assert down[2] < 0


@pytest.mark.parametrize("given", [(0.3, 0.4, -0.5), (-3, -1, 2), (1, np.pi / 2, 0), (-2, -np.pi / 2, 0)])
def test_angles_undo_aiming(given):
    assert angles(aimed((0, 0, 0), *given)) == pytest.approx(given)


@pytest.mark.parametrize("target", [(4, -1, 0), (1, 2, 0)])
def test_a_target_lies_on_the_axis(target):
    x, y, z = aimed_at((1, 2, 3), target).inverse().apply(np.array(target, float))
    assert (x, y) == pytest.approx((0, 0))
    assert z > 0
