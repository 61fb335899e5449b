import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.geometry.box import Box
from studio.segmentation.crop import Crop


def test_a_crop_is_a_centred_square_with_a_margin():
    assert Crop.around(Box(199.5, 199.5, 200, 40).corners, 640, 480) == Crop(140, 60, 320, 320)
    assert Crop.around(Box(199.5, 199.5, 20, 10).corners, 640, 480) == Crop(82, 77, 256, 256)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 639), st.floats(0, 479)), min_size=1, max_size=4))
def test_a_crop_holds_its_points_and_stays_in_the_photo(points):
    crop = Crop.around(np.array(points), 640, 480)
    assert crop.holds(np.array(points))
    assert np.empty((480, 640))[crop.slices].shape == (crop.height, crop.width)


def test_resizing_maps_outer_edges_to_outer_edges():
    crop, edges = Crop(10, 20, 100, 50), np.array([[9.5, 19.5], [109.5, 69.5]])
    assert crop.to_square(edges, 512).tolist() == [[-0.5, -0.5], [511.5, 511.5]]
    assert crop.from_square(crop.to_square(edges, 512), 512) == pytest.approx(edges)
