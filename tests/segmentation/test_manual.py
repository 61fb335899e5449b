import numpy as np
import pytest

from studio.segmentation.manual import fill_polygon, paint_stroke

EMPTY = np.zeros((40, 60), bool)
EMPTY.flags.writeable = False
Y, X = np.indices(EMPTY.shape)


def test_a_click_paints_a_disc_around_its_exact_position():
    assert np.array_equal(paint_stroke(EMPTY, [(20.3, 10.6)], 5, True), np.hypot(X - 20.3, Y - 10.6) <= 5)


def test_a_stroke_joins_its_points_and_may_leave_the_photo():
    assert np.array_equal(paint_stroke(EMPTY, [(-50, 10), (30, 10), (500, 10)], 2, True), abs(Y - 10) <= 2)
    assert not paint_stroke(EMPTY, [(-50, -50), (-20, -9)], 3, True).any()


def test_the_thinnest_brush_still_paints():
    assert paint_stroke(EMPTY, [(5.5, 5.5)], 0, True).any()


def test_erasing_is_the_opposite_of_painting():
    points = [(3, 4), (50, 9.5), (20, 33)]
    assert np.array_equal(paint_stroke(~EMPTY, points, 3, False), ~paint_stroke(EMPTY, points, 3, True))
    assert np.array_equal(fill_polygon(~EMPTY, points, False), ~fill_polygon(EMPTY, points, True))


def test_a_polygon_takes_the_pixels_whose_centres_it_holds():
    notched = [(-9, 4.5), (19.5, 4.5), (19.5, 9.5), (9.5, 9.5), (9.5, 99), (-9, 99)]
    assert np.array_equal(fill_polygon(EMPTY, notched, True), (Y >= 5) & ((X < 10) | ((X < 20) & (Y < 10))))
    assert np.array_equal(fill_polygon(EMPTY, [(-1, -1), (31.5, -1), (-1, 31.5)], True), X + Y <= 30)


@pytest.mark.parametrize("points", [[], [(4, 4)], [(4, 4), (20, 30)]])
def test_fewer_than_three_corners_fill_nothing(points):
    assert not fill_polygon(EMPTY, points, True).any()
