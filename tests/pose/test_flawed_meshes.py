"""Flaws that people's meshes have must not change the pose."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import studio
from studio.formats.ply_writer import write_ply
from studio.geometry.camera import Camera
from studio.geometry.cuboid import cuboid
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, rotation_angle
from studio.rendering.model import Model, Surfaces
from studio.runtime.errors import StudioError

CAMERA = Camera.centred(300, 200, 150)
TRUTH = Pose(Rotation.from_rotvec([0.9, -0.5, 0.4]).as_matrix(), np.array([0.02, -0.01, 0.6]))
FAR = np.array([512_345.0, 5_412_345.0, 300.0])


def test_a_far_flipped_holed_and_degenerate_mesh_gives_the_pose(tmp_path):
    corners = np.concatenate([cuboid((0.16, 0.05, 0.04)).corners, cuboid((0.03, 0.1, 0.07)).corners + 0.03])
    clean = Part(corners.reshape(-1, 3), np.arange(72).reshape(-1, 3))
    surfaces = Surfaces(CAMERA, 1)
    Model(Mesh((clean,))).draw(surfaces, Pose.stack([TRUTH]))
    geometry = surfaces.read_geometry()[0]
    photo = (20 - 200 * geometry[..., 2]).clip(0, 255).astype(np.uint8)
    faces = np.concatenate([clean.faces[1::2], clean.faces[2::2, ::-1], [[0, 0, 1], [5, 5, 5]]])
    flawed = replace(
        clean,
        vertices=clean.vertices + FAR,
        faces=faces,
        uv=np.zeros((72, 2)),
        texture=np.full((2, 2, 3), 180, np.uint8),
    )
    write_ply(tmp_path / "a.ply", Mesh((flawed,)), "m", state_unit=True)
    found = studio.estimate(photo, tmp_path / "a.ply", camera=CAMERA, mask=geometry[..., 3] > 0)
    assert rotation_angle(found.camera_from_object.rotation, TRUTH.rotation) < np.radians(2)
    assert found.camera_from_object.apply(FAR) == pytest.approx(TRUTH.translation, abs=0.01)
    with pytest.raises(StudioError, match="also uses that file"):
        studio.overlay(photo, tmp_path / "a.ply", found, out=tmp_path / "a.png")
