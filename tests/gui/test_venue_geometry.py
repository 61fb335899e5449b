"""The Venue workspace's geometry, with no window."""

import numpy as np
import pytest

from studio.geometry.pose import Pose
from studio.gui.venue.faces import LIGHT, exposed_faces
from studio.gui.venue.state.standing import Standing
from studio.positioning.landmarks import Landmark
from studio.project.records import LandmarkRecord


def test_exposed_faces_enclose_exactly_the_voxels_and_keep_their_colours():
    generator, corner, size = np.random.default_rng(0), np.array([1.0, -2.0, 0.5]), 0.5
    palette = np.array([[9, 9, 9, 0], [200, 0, 0, 255], [0, 100, 0, 255]], np.uint8)
    voxels = palette[generator.integers(0, 3, (7, 5, 4))]
    faces = exposed_faces(voxels, corner, size)

    first, second, third = faces.vertices.reshape(-1, 3, 3).transpose(1, 0, 2).astype(float)
    normals = np.cross(second - first, third - first)
    solid = np.pad(voxels[..., 3] > 0, 1)
    assert (first * normals).sum() / 6 == pytest.approx(solid.sum() * size**3)
    exposed = sum(np.diff(solid, axis=axis).sum() for axis in range(3))
    assert np.abs(normals).sum() / 2 == pytest.approx(exposed * size**2)
    behind = ((first + second + third) / 3 - 0.01 * np.sign(normals) - corner) // size
    light = np.take(LIGHT, np.abs(normals).argmax(1))[:, None]
    assert np.abs(faces.colours[::3] - voxels[*behind.astype(int).T, :3] * light).max() <= 1


def test_a_block_of_one_colour_needs_two_triangles_for_each_row():
    faces = exposed_faces(np.full((50, 3, 1, 4), 255, np.uint8), np.zeros(3), 1)
    assert len(faces.vertices) <= 6 * (2 * 50 + 4)


def test_a_landmark_keeps_its_doubts_through_an_edit():
    landmark = Landmark("Vase", Pose.from_rotation(np.eye(3)), shift_doubt=0.1, turn_doubt=0.2)
    standing = Standing.of(LandmarkRecord("hall", "vase", landmark), None)
    stored = standing.moved(np.ones(3)).record("hall").landmark
    assert (stored.shift_doubt, stored.turn_doubt) == (0.1, 0.2)
