import numpy as np
import pytest

import studio
from studio.formats.photo import Photo
from studio.operations.annotating import label_object
from studio.operations.calibrating import is_current
from studio.operations.projects import add_mesh, add_photos


def test_with_no_camera_the_photo_is_calibrated(engine, scene):
    found = studio.estimate(scene.pixels, engine, mask=scene.mask)
    assert found.calibration.well_determined and found.camera_source == "calibrated from the photo"
    assert found.camera.fx == pytest.approx(scene.camera.fx, rel=0.02)
    assert np.linalg.norm(found.camera_from_object.translation - scene.camera_from_object.translation) < 0.01
    assert found.confidence > 0.5 and found.to_json()["calibration"]["well_determined"]


def test_the_photo_outweighs_a_rough_exif_value(engine, scene):
    found = studio.estimate(Photo(scene.pixels, 1.06 * scene.camera.fx), engine, mask=scene.mask)
    assert found.calibration.prior.source == "EXIF"
    assert found.camera.fx == pytest.approx(scene.camera.fx, rel=0.025)


def test_labelling_a_photo_with_no_camera_gives_it_one(sample, scene, segmenter_weights, tmp_path):
    path = tmp_path / "bench.studio"
    with studio.create_project(path) as project:
        (photo,) = add_photos(project, [sample.photo])
        mesh = add_mesh(project, sample.mesh, None)
        assert photo.camera_id is None
    found = label_object(path, sample.photo.name, mesh.name, sample.box, weights=segmenter_weights)
    with studio.open_project(path) as project:
        document = project.document
        record, (label,) = document.camera_of(document.photos[photo.id]), document.labels.owned_by(photo.id)
        assert record.calibration.well_determined and is_current(document, record)
    assert record.camera == found.camera and record.camera.fx == pytest.approx(scene.camera.fx, rel=0.03)
    assert np.linalg.norm(label.camera_from_object.translation - scene.camera_from_object.translation) < 0.015


def test_a_mesh_in_an_unlikely_unit_is_pointed_out(engine, scene):
    pixels = scene.camera.project(scene.camera_from_object.apply(engine.hull[:8]))
    pairs = [
        studio.PointPair(tuple(1000 * point), tuple(pixel)) for point, pixel in zip(engine.hull, pixels, strict=False)
    ]
    found = studio.calibrate(scene.pixels, sides=1000 * engine.extent, pairs=pairs)
    assert any("If its unit is wrong" in warning for warning in found.warnings)
