from dataclasses import replace

import numpy as np
from geometry.laws import repeatable
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from studio.geometry.box import Box
from studio.geometry.mesh import Mesh, Part
from studio.geometry.voxels import VoxelGrid

triples = st.tuples(*[st.floats(-100, 100)] * 3)
SQUARE = Part(np.array([[0.0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]]), np.array([[0, 1, 2], [0, 2, 3]]))


@repeatable
@given(arrays(bool, (6, 9)).filter(np.any))
def test_a_box_follows_the_outer_edges_of_its_mask(mask):
    pixels, box = np.argwhere(mask)[:, ::-1], Box.around(mask)
    assert_allclose(box.corners[[0, 2]], [pixels.min(0) - 0.5, pixels.max(0) + 0.5])
    assert_allclose(box.centre, box.corners.mean(0))


@repeatable
@given(st.floats(0.01, 10), triples, triples)
def test_a_point_lies_in_its_voxel(size, origin, point):
    grid = VoxelGrid(size, origin)
    index = grid.index(np.array(point))
    assert (grid.corner(index) - 1e-9 <= point).all()
    assert (point <= grid.corner(index + 1) + 1e-9).all()


def test_the_centre_weighs_area_and_not_vertices():
    mesh = Mesh((SQUARE, replace(SQUARE, vertices=SQUARE.vertices / 2 + [0, 0, 5])))
    assert_allclose(mesh.centre, [0.9, 0.9, 1])
    assert mesh.triangles == 4


@repeatable
@given(st.floats(0.001, 1000), triples)
def test_measures_follow_a_shift_and_a_scale(factor, shift):
    mesh = Mesh((replace(SQUARE, vertices=SQUARE.vertices + shift),)).scaled(factor)
    assert_allclose(mesh.centre / factor, np.add(shift, [1, 1, 0]), atol=1e-9)
    assert_allclose(mesh.bounds / factor, np.add(shift, [[0, 0, 0], [2, 2, 0]]), atol=1e-9)
    assert_allclose(mesh.radius, factor * np.sqrt(2))


def test_meshes_are_equal_by_content():
    same = replace(SQUARE, vertices=SQUARE.vertices.astype(np.float32), name="another name")
    assert {Mesh((SQUARE,))} == {Mesh((same,))}
    assert Mesh((SQUARE,)) != Mesh((replace(SQUARE, colours=np.zeros((4, 3), np.uint8)),))
    assert Mesh((SQUARE,)) != Mesh((SQUARE,)).scaled(2)
