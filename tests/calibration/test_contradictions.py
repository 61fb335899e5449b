"""Evidence that fits some camera closely, but not the true one."""

from dataclasses import replace

import numpy as np
import pytest
from calibration.scenes import BLANK, BOARD, board_pose, board_scene, concluded, surveyed
from PIL import ExifTags, Image

import studio
from studio.calibration.conclusion import Scene
from studio.calibration.points import PointSight
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.synthesis.boards import photograph_board

CAMERA = Camera.centred(1000, 1280, 960)
UNMOVED = Pose.from_rotation(np.eye(3))


def boards_through(*cameras):
    generator = np.random.default_rng(0)
    return concluded([board_scene(each, board_pose(each, generator, 40), generator) for each in cameras])


def test_a_photo_at_another_zoom_is_named():
    assert boards_through(CAMERA, CAMERA, CAMERA).well_determined
    found = boards_through(CAMERA, CAMERA, Camera.centred(1300, 1280, 960))
    assert not found.well_determined and "another zoom" in found.verdict


def test_stretched_photos_do_not_give_a_wrong_camera():
    found = boards_through(*[Camera(1000, 900, 639.5, 479.5, 1280, 960)] * 3)
    assert not found.well_determined or found.focal_px == pytest.approx(1000, rel=0.02)


def test_a_flaw_of_one_object_does_not_average_out_over_its_views():
    generator = np.random.default_rng(0)
    subjects = [board_scene(CAMERA, board_pose(CAMERA, generator, 40), generator).subjects[0] for _ in range(4)]
    subjects = [replace(each, sight=PointSight(replace(each.sight.observations, verified=False))) for each in subjects]
    others = [replace(each, bounds=each.bounds + number) for number, each in enumerate(subjects)]
    one, several = (concluded([Scene("photo", own)]).focal_interval_px for own in (subjects, others))
    assert np.ptp(one) > 1.1 * np.ptp(several)


def test_pairs_that_are_listed_again_count_once():
    pairs = surveyed(CAMERA, UNMOVED, np.random.default_rng(0), 8)
    once, often = (studio.calibrate(BLANK, pairs=each) for each in (pairs, pairs * 10))
    assert once.well_determined and often.focal_interval_px == once.focal_interval_px
    assert "Four points" in studio.calibrate(BLANK, pairs=pairs[:4] * 3).verdict
    with pytest.raises(studio.StudioError, match="3 different point pairs"):
        studio.calibrate(BLANK, pairs=pairs[:3] * 3)


def test_one_board_cannot_calibrate_a_photo_that_exif_calls_cropped(tmp_path):
    generator = np.random.default_rng(1)
    picture = Image.fromarray(photograph_board(BOARD, CAMERA, board_pose(CAMERA, generator, 45), generator))
    for taken_width, determined in ((1280, True), (1800, False)):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif).update(
            {ExifTags.Base.ExifImageWidth: taken_width, ExifTags.Base.ExifImageHeight: 960}
        )
        picture.save(tmp_path / "photo.jpg", exif=exif, quality=95)
        found = studio.calibrate(tmp_path / "photo.jpg", board=BOARD)
        assert found.well_determined == determined and ("cropped" in found.verdict) != determined
