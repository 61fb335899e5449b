"""A BOP dataset with no boxes, where only one of two models has a detector."""

import json
import shutil

import numpy as np
import pytest

import studio
from studio.formats import bop
from studio.formats.photo import write_picture
from studio.formats.ply_writer import write_ply
from studio.geometry.cuboid import cuboid
from studio.learning.weights import read_weights, write_weights
from studio.operations.find import detector_files


@pytest.fixture(scope="module")
def dataset(sample, scene, tmp_path_factory):
    root, mesh = tmp_path_factory.mktemp("set"), studio.load_mesh(sample.mesh)
    for folder in ("models", "test/000001/rgb"):
        (root / folder).mkdir(parents=True)
    for number, pixels in enumerate([scene.pixels, np.zeros_like(scene.pixels)]):
        write_picture(root / f"test/000001/rgb/{number:06d}.png", pixels)
    cameras = {number: {"cam_K": scene.camera.matrix.ravel().tolist()} for number in range(2)}
    (root / "test/000001/scene_camera.json").write_text(json.dumps(cameras))
    write_ply(bop.mesh_path(root, 1), cuboid((0.1, 0.2, 0.3)), "mm")
    write_ply(bop.mesh_path(root, 5), mesh, "mm")
    # The engine looks the same as a PLY, but has another digest.
    tensors, facts = read_weights(detector_files([mesh.digest])[mesh.digest])
    digest = studio.load_mesh(bop.mesh_path(root, 5), "mm").digest
    write_weights(root / "detector-engine.safetensors", tensors, facts | {"meshes": digest})
    return root


@pytest.mark.parametrize(("options", "most"), [({"segmenter": False}, (1, 3)), ({"refine": False}, (45, 80))])
def test_the_detector_finds_the_models_that_it_knows(dataset, scene, errors, tmp_path, options, most):
    report = studio.batch(dataset, tmp_path / "out.csv", networks=dataset, weights=tmp_path, **options)
    assert (report.untrained, report.failures) == ([1], [])
    best = max(bop.read_results(tmp_path / "out.csv"), key=lambda row: row.score)
    assert (best.scene_id, best.image_id, best.object_id) == (1, 0, 5)
    assert np.less(errors(best.camera_from_object, scene.camera_from_object), most).all()


def test_an_unreadable_photo_is_reported_and_the_rest_go_on(dataset, tmp_path):
    own = shutil.copytree(dataset, tmp_path / "set")
    (own / "test/000001/rgb/000001.png").write_text("no photo")
    report = studio.batch(own, tmp_path / "out.csv", networks=dataset, refine=False)
    (failure,) = report.failures
    assert "000001.png" in failure and {row.image_id for row in bop.read_results(tmp_path / "out.csv")} == {0}


def test_missing_segmenter_weights_spare_the_earlier_results(dataset, tmp_path):
    (out := tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(studio.StudioError, match=r"has no config\.json"):
        studio.batch(dataset, out, networks=dataset, weights=tmp_path)
    assert out.read_text() == "earlier"
