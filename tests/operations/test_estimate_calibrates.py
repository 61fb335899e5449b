import numpy as np
import pytest

import studio
from studio.formats.photo import Photo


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
