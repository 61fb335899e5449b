import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose
from studio.rendering.model import Model, Surfaces
from studio.rendering.solids import is_solid

CAMERA = Camera(210, 190, 70.3, 41.8, 128, 96)
AHEAD = Pose(np.eye(3)[None], np.array([[0, 0, 1.0]]))
SQUARE_UV = np.array([[0.0, 1], [1, 1], [1, 0], [0, 0]])


def square(**colouring):
    corners = np.array([[-0.1, -0.1, 0], [0.1, -0.1, 0], [0.1, 0.1, 0], [-0.1, 0.1, 0]])
    return Mesh((Part(corners, np.array([[0, 1, 2], [0, 2, 3]]), **colouring),))


def drawn(mesh, poses, **options):
    surfaces = Surfaces(CAMERA, len(poses))
    Model(mesh).draw(surfaces, poses, **options)
    return surfaces.read_geometry(), surfaces.read_albedo()


def test_each_tile_agrees_with_the_camera_model_pixel_for_pixel():
    generator = np.random.default_rng(0)
    rotations = Rotation.from_rotvec(generator.normal(0, 0.5, (5, 3))).as_matrix()
    poses = Pose(rotations, generator.normal([0, 0, 1], 0.1, (5, 3)))
    geometry, albedo = drawn(square(), poses)
    rays = CAMERA.rays(CAMERA.pixel_grid())
    for index in range(5):
        pose = poses[index]
        depth = pose.rotation[:, 2] @ pose.translation / (rays @ pose.rotation[:, 2])
        reach = np.abs(pose.inverse().apply(rays * depth[..., None])).max(-1)
        assert albedo[index, reach < 0.0999, 3].all() and not albedo[index, reach > 0.1001, 3].any()
        assert geometry[index, reach < 0.0999, 3] == pytest.approx(depth[reach < 0.0999], abs=1e-4)


def test_a_texture_is_upright_and_tinted_by_vertex_colours():
    texture = np.kron([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.ones((8, 8, 1))).astype(np.uint8)
    tint = np.full((4, 3), (255, 255, 102), np.uint8)
    _, albedo = drawn(square(uv=SQUARE_UV, texture=texture, colours=tint), AHEAD)
    seen = [albedo[0, row, column, :3] for row in (32, 51) for column in (60, 81)]
    assert np.array(seen) == pytest.approx(np.array([[1, 0, 0], [0, 1, 0], [0, 0, 0.4], [1, 1, 0.4]]), abs=0.01)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_normals_are_sharp_at_creases_and_face_the_camera_whatever_the_winding(order):
    box = trimesh.creation.box((0.2, 0.2, 0.2))
    rotation = Rotation.from_rotvec([0.5, 0.6, 0.1]).as_matrix()
    geometry, _ = drawn(Mesh((Part(box.vertices, box.faces[:, order]),)), Pose(rotation[None], AHEAD.translation))
    normals = geometry[geometry[..., 3] > 0][:, :3]
    assert np.abs(normals @ rotation).max(1) == pytest.approx(1, abs=1e-4)
    assert (normals[:, 2] < 0).all()


def test_a_level_of_detail_keeps_the_silhouette_and_the_texture():
    ball = trimesh.creation.icosphere(6, 0.15)
    ramp = np.tile(np.arange(256, dtype=np.uint8)[None, :, None], (4, 1, 3))
    mesh = Mesh((Part(ball.vertices, ball.faces, uv=ball.vertices[:, :2] / 0.32 + 0.5, texture=ramp),))
    (_, full), (_, coarse) = drawn(mesh, AHEAD, detail=0.01), drawn(mesh, AHEAD, detail=3)
    assert 0 < (full[..., 3] != coarse[..., 3]).sum() < 0.01 * full[..., 3].sum()
    assert np.abs(full - coarse)[full[..., 3] * coarse[..., 3] > 0].max() < 0.02


@pytest.mark.parametrize("flaw", ["none", "open", "inside out", "one body inside out", "camera inside"])
def test_back_faces_are_left_out_only_where_that_changes_no_pixel(flaw, monkeypatch):
    ball = trimesh.creation.icosphere(4, 0.1)
    faces = {"open": ball.faces[ball.triangles_center[:, 2] > -0.09], "inside out": ball.faces[:, ::-1]}
    small = Part(ball.vertices / 2 + [0.2, 0, 0], ball.faces[:, :: -1 if flaw == "one body inside out" else 1])
    mesh = Mesh((Part(ball.vertices, faces.get(flaw, ball.faces)), small))
    pose = Pose(AHEAD.rotation, AHEAD.translation * (0.01 if flaw == "camera inside" else 1))
    assert is_solid(mesh) == (flaw in ("none", "camera inside"))
    quick, _ = drawn(mesh, pose)
    monkeypatch.setattr("studio.rendering.model.is_solid", lambda _: False)
    assert quick.any() and quick == pytest.approx(drawn(mesh, pose)[0], abs=1e-3)


def test_a_mesh_far_from_its_origin_loses_no_precision():
    (part,) = square().parts
    far = Mesh((Part(part.vertices + 4e6, part.faces),))
    assert np.array_equal(drawn(far, Pose(AHEAD.rotation, AHEAD.translation - 4e6))[1], drawn(square(), AHEAD)[1])


def test_other_threads_get_the_same_pixels():
    expected = drawn(square(), AHEAD)[1]
    with ThreadPoolExecutor(3) as pool:
        assert all(np.array_equal(found, expected) for _, found in pool.map(drawn, [square()] * 6, [AHEAD] * 6))
    assert expected.any()


@pytest.mark.skipif(sys.platform != "linux", reason="uses Mesa's settings")
@pytest.mark.parametrize(("version", "works"), [("2.1", False), ("3.3", True)])
def test_opengl_33_is_enough_and_less_is_named(sample, version, works):
    settings = {"MESA_GL_VERSION_OVERRIDE": version, "MESA_GLSL_VERSION_OVERRIDE": "330" if works else "120"}
    files = ["--mesh", sample.mesh, "--camera", sample.camera, "--mask", sample.mask]
    command = [sys.executable, "-m", "studio", "estimate", sample.photo, *files]
    run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert (run.returncode == 0, "No usable OpenGL 3.3" in run.stderr) == (works, not works)
    assert "Traceback" not in run.stderr
