"""With the sample's detector, as shipped."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import studio
from studio.geometry.cuboid import cuboid
from studio.geometry.pose import about_centre, rotation_angle
from studio.operations.find import detector_files
from studio.rendering.model import Model, Surfaces
from studio.synthesis.clutter import random_background
from studio.synthesis.looks import plain_look, shade

CAMERA = studio.Camera.centred(600, 768, 384)


@pytest.fixture(scope="module")
def mesh(sample):
    return studio.load_mesh(sample.mesh)


@pytest.fixture(scope="module")
def clutter():
    return np.hstack([random_background(np.random.default_rng(seed)) for seed in (1, 2)])


def test_two_copies_of_different_size_are_found(mesh, clutter):
    rotations = Rotation.from_euler("zx", [[30, 115], [200, 125]], degrees=True).as_matrix()
    poses = about_centre(rotations, np.array([[-0.13, 0, 0.45], [0.35, 0.05, 1.1]]), mesh.centre)
    surfaces, photo = Surfaces(CAMERA, 2), clutter
    Model(mesh).draw(surfaces, poses)
    for tile in shade(surfaces, np.repeat(plain_look(np.array([0, -0.6, -0.8]), np.array([0, -1, 0])), 2, axis=0)):
        photo = np.where(tile[..., 3:] > 0, 255 * tile[..., :3], photo).astype(np.uint8)
    found = studio.find_objects(photo, mesh, camera=CAMERA, segmenter=False).objects
    nearest_first = sorted(
        (each.camera_from_object for each in found if each.confidence > 0.5), key=lambda pose: pose.translation[2]
    )
    assert len(nearest_first) == 2
    for index, pose in enumerate(nearest_first):
        assert np.degrees(rotation_angle(pose.rotation, rotations[index])) < 3
        assert pose.translation == pytest.approx(poses.translation[index], abs=0.02)


def test_clutter_alone_gives_nothing_to_trust(mesh, clutter):
    assert all(
        each.confidence < 0.5 for each in studio.find_objects(clutter, mesh, camera=CAMERA, segmenter=False).objects
    )
    blank = studio.find_objects(np.full((30, 50, 3), 90, np.uint8), mesh, segmenter=False)
    assert blank.objects == () and blank.camera is None


def test_with_no_camera_the_object_gives_one(mesh, scene):
    found = studio.find_objects(scene.pixels, mesh, segmenter=False)
    assert found.camera.fx == pytest.approx(scene.camera.fx, rel=0.04) and found.objects[0].confidence > 0.5


@pytest.mark.parametrize("outside", [0.3, 0.5])
def test_an_object_cut_by_the_border_is_right_or_doubted(mesh, scene, outside):
    width = int(np.quantile(np.nonzero(scene.mask)[1], 1 - outside))
    camera = scene.camera.cropped(0, 0, width, scene.camera.height)
    found = studio.find_objects(scene.pixels[:, :width], mesh, camera=camera, segmenter=False).objects
    trusted = [each.camera_from_object.matrix for each in found if each.confidence > 0.5]
    assert trusted or outside >= 0.5
    assert all(np.allclose(each, scene.camera_from_object.matrix, atol=0.02) for each in trusted)


def test_a_mesh_that_is_given_twice_is_found_once(mesh, scene):
    found = studio.find_objects(scene.pixels, [mesh, mesh.scaled(1)], camera=scene.camera, refine=False)
    assert {each.index for each in found.objects} == {0}


def test_a_file_that_is_no_detector_matters_only_when_one_is_missing(mesh, tmp_path):
    (tmp_path / "detector-cut.safetensors").write_text("cut off")
    assert mesh.digest in detector_files([mesh.digest], tmp_path)
    with pytest.raises(studio.StudioError, match="detector-cut"):
        detector_files([mesh.digest, "another"], tmp_path)


def test_a_mesh_with_no_detector_says_how_to_get_one(mesh, clutter):
    with pytest.raises(studio.StudioError, match=r"mesh 2 of these 2.*--kind detector"):
        studio.find_objects(clutter, [mesh, cuboid((1, 2, 3))], camera=CAMERA)


def test_the_shipped_engine_is_the_one_that_the_sample_shows(mesh, engine):
    assert mesh.triangles == engine.triangles and mesh.centre == pytest.approx(engine.centre, abs=1e-6)
