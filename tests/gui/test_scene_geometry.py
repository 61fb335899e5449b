from itertools import product

import numpy as np
import pytest

from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, camera_centre, looking_along
from studio.geometry.voxels import VoxelGrid
from studio.gui import scene, shapes

CAMERA = Camera(500, 520, 300, 250, 640, 480)
POSE = Pose(looking_along(np.array([0.2, 1, -0.5]), down=(0, 0, -1)), np.array([0.02, -0.01, 0.8]))


def sheet(cells, **colouring):
    """A square of 10 cm in the plane y = 0."""
    x, z = (np.mgrid[: cells + 1, : cells + 1].reshape(2, -1) / cells - 0.5) / 10
    first = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = np.concatenate([first + np.array(corners) for corners in ([0, 1, cells + 1], [1, cells + 2, cells + 1])])
    uv = np.column_stack([x, z]) * 9 + 0.5 if "texture" in colouring else None
    return Part(np.column_stack([x, 0 * x, z]), faces, uv=uv, **colouring)


@pytest.mark.parametrize("up", [scene.Up(*pair) for pair in product(range(3), (1, -1))])
def test_up_becomes_z_without_a_mirror(up):
    assert np.allclose(up.view_from_object @ np.eye(3)[up.axis] * up.sign, [0, 0, 1])
    assert np.linalg.det(up.view_from_object) == pytest.approx(1)


def test_the_frustum_projects_onto_the_photos_corners():
    corners = scene.frustum_corners(CAMERA, POSE, 0.2)
    assert np.allclose(CAMERA.project(POSE.apply(corners[[0, 2]])), [[-0.5, -0.5], [639.5, 479.5]])
    assert np.allclose(corners[4], camera_centre(POSE))
    assert scene.Up.in_photo(POSE) == scene.Up(2, 1)


def test_a_fine_grid_has_few_lines():
    lines, level = scene.grid_lines(VoxelGrid(0.001), np.array([[0, 0, -0.0105], [9, 9, 9]]), scene.Up())
    assert len(lines) < 5 * scene.GRID_LINES and level == -11


def test_a_large_mesh_is_reduced_and_keeps_its_outline():
    mesh = Mesh((sheet(200),))
    shape = shapes.Shape.of(mesh)
    assert shape.triangles == 80_000 and len(shape.surfaces[0].corners) <= 3 * shapes.SURFACE_TRIANGLES
    outline, exact = np.concatenate(shape.sketch(CAMERA, POSE).outline), CAMERA.project(POSE.apply(mesh.vertices))
    assert np.allclose([outline.min(0), outline.max(0)], [exact.min(0), exact.max(0)], atol=3)


def test_textures_beyond_the_limit_become_vertex_colours():
    red = np.full((8, 8, 3), (255, 0, 0), np.uint8)
    shape = shapes.Shape.of(Mesh(tuple(sheet(1, texture=red) for _ in range(shapes.TEXTURES + 2))))
    assert len(shape.surfaces) == shapes.TEXTURES + 1
    assert shape.surfaces[-1].colours[:, 0].all() and not shape.surfaces[-1].colours[:, 1].any()
