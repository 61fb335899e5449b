from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Axis, Symmetries
from studio.operations.symmetries import detect_symmetries
from studio.runtime.errors import StudioError

ASKEW = Pose(Rotation.from_rotvec([0.4, -0.9, 0.3]).as_matrix(), np.array([0.3, -0.2, 0.1]))
ORIGIN = (0, 0, 0)


def askew(shape):
    return Mesh((Part(ASKEW.apply(np.array(shape.vertices) * 0.1), np.array(shape.faces)),))


@pytest.mark.parametrize(
    ("shape", "orders"),
    [
        (trimesh.creation.box((1, 2, 3)), [2, 2, 2]),
        (trimesh.creation.box((1, 1, 3)), [4, 2, 2, 2, 2]),
        (trimesh.creation.box(), [4] * 3 + [3] * 4 + [2] * 6),
        (trimesh.creation.cone(1, 1.5, sections=7), [7]),
        (trimesh.creation.cone(1, 3, sections=60), [None]),
        (trimesh.creation.cylinder(1, 3, sections=60), [None, 2]),
        (trimesh.creation.icosphere(4), [None] * 3),
    ],
)
def test_shapes_in_any_frame(shape, orders):
    mesh = askew(shape)
    found = detect_symmetries(mesh)
    assert [order for _, order in found.folds()] == orders
    if None not in orders:
        moved = found.transforms().apply(mesh.vertices)
        assert np.linalg.norm(moved[:, :, None] - mesh.vertices, axis=-1).min(2).max() < 0.0005
        assert len(Symmetries.from_folds(found.folds()).discrete) == len(found.discrete)


def test_a_small_mark_in_the_texture_breaks_a_symmetry(engine):
    corners = np.array([[0, 0, 0], [0.3, 0, 0], [0.3, 0.2, 0], [0, 0.2, 0]])
    texture = np.full((40, 60, 3), 200, np.uint8)
    card = Part(corners, np.array([[0, 1, 2], [0, 2, 3]]), uv=corners[:, :2] / [0.3, 0.2], texture=texture.copy())
    texture[3:8, 3:8] = texture[-8:-3, -8:-3] = 20
    marked = texture.copy()
    marked[3:8, 20:25] = 20
    counts = [
        len(detect_symmetries(Mesh((replace(card, texture=each),))).discrete)
        for each in (card.texture, texture, marked)
    ]
    assert counts == [3, 1, 0]
    assert detect_symmetries(engine) == Symmetries()


@pytest.mark.parametrize(
    "folds",
    [
        [(Axis((0, 0, 1), ORIGIN), 5), (Axis((1, 0, 0), ORIGIN), 4)],
        [(Axis((0, 0, 1), ORIGIN), None), (Axis((1, 0, 1), ORIGIN), 2)],
        [(Axis((0, 0, 1), ORIGIN), 2), (Axis((0, 0, 1), (0.05, 0, 0)), 2)],
        [(Axis(ORIGIN, ORIGIN), 2)],
    ],
)
def test_impossible_symmetries_are_refused(folds):
    with pytest.raises(StudioError):
        Symmetries.from_folds(folds)
