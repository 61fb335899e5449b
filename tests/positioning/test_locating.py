"""From rendered photos of the sample museum to places in it, with the sample's own detector."""

import io
import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from PIL import ExifTags, Image
from scipy.spatial.transform import Rotation

import studio
from studio import Camera, Mesh, Pose, StudioError
from studio.formats.photo import read_reduced_photo
from studio.operations.sample import make_visitor_photo
from studio.operations.venues import set_venue
from studio.synthesis.sample import snapshot
from studio.synthesis.venues import museum

CAMERA = Camera.centred(560, 640, 480)
VISITOR = studio.aimed_at((4.1, 2.7, 1.35), (4.0, 3.5, 0.95))


def standing(x, y, degrees=0, z=0.9):
    return Pose(Rotation.from_euler("z", degrees, degrees=True).as_matrix(), np.array([x, y, z], float))


MIDDLE, LEFT, RIGHT = standing(4, 3.5), standing(3.78, 3.5, 20), standing(4.22, 3.55, 130)


@pytest.fixture(scope="module")
def locator_with(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("museum"), count()
    sample = studio.make_sample_venue(folder)

    def locator_with(*poses):
        with studio.create_project(folder / f"{next(numbers)}.studio") as project:
            set_venue(project, sample.name, sample.venue, sample.goals)
            for pose in poses:
                studio.add_landmark(project, sample.landmarks[0][0], pose, "Engine")
        return studio.Locator(project.path)

    return locator_with


@pytest.fixture(scope="module")
def locator(locator_with):
    return locator_with(MIDDLE)


@pytest.fixture(scope="module")
def photo_of(engine):
    def photo_of(*poses):
        scene = Mesh(sum((engine.moved(pose).parts for pose in poses), museum().parts))
        return snapshot(scene, CAMERA, VISITOR.inverse(), np.random.default_rng(0))

    return photo_of


@pytest.fixture(scope="module")
def photo(photo_of):
    return photo_of(MIDDLE)


def miss(location, truth=VISITOR):
    return np.linalg.norm(location.position.venue_from_camera.translation - truth.translation)


def test_the_visitors_photo_is_located_as_it_is_and_when_large_and_on_its_side(locator, tmp_path):
    truth = make_visitor_photo(tmp_path / "visitor.jpg")
    location = locator.locate(tmp_path / "visitor.jpg")
    answer = json.loads(json.dumps(studio.location_json(location), allow_nan=False))
    assert miss(location, truth) < answer["position_sigma"] < 0.03
    assert (answer["voxel"], answer["zone"], answer["focal_source"]) == ([17, 11, 5], "Engine", "EXIF")
    assert answer["venue_from_camera"] == pytest.approx(truth.matrix, abs=0.02)

    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation], exif[ExifTags.IFD.Exif] = 6, {ExifTags.Base.FocalLengthIn35mmFilm: 26}
    with Image.open(tmp_path / "visitor.jpg") as image:
        image.resize((3840, 2880)).transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif)
    assert read_reduced_photo(file.getvalue(), 960).pixels.shape == (720, 960, 3)
    large = locator.locate(file.getvalue())
    assert miss(large, truth) < 0.03
    assert large.position.camera.width == 3840 and large.position.camera.fx == pytest.approx(2918, rel=0.03)


def test_the_less_is_known_of_the_lens_the_larger_is_sigma(locator, photo):
    known, told, blind = (locator.locate(photo, **given) for given in ({"camera": CAMERA}, {"focal_px": 575}, {}))
    assert known.position.sigma < told.position.sigma < blind.position.sigma
    assert all(miss(each) < 2 * each.position.sigma for each in (known, told, blind))
    assert known.position.camera == CAMERA and miss(known) < 0.02 and known.memory is None


def test_a_close_look_is_remembered_unless_it_was_through_another_lens(locator, photo):
    first = locator.locate(photo)
    again = locator.locate(photo, memory=first.memory)
    assert again.position.focal_source == "remembered" and again.position.sigma < first.position.sigma
    sharp = locator.locate(photo, memory="1.33_1.4000_0.0050")
    assert sharp.position.focal_doubt < 0.006 and miss(sharp) < 0.015
    assert locator.locate(photo, memory="1.78_1.4000_0.0050").position.focal_source == "estimated"
    zoomed = locator.locate(photo, memory="1.33_2.8000_0.0050")
    assert miss(zoomed) < 2 * zoomed.position.sigma and zoomed.position.focal_source == "estimated"


@pytest.mark.parametrize("memory", ["", "nan", "1.33_1.4000_0.0000", "1.33_99.0000_0.0100", "1.33_1.4000_0.0050\n", 3])
def test_a_made_up_memory_is_refused(locator, photo, memory):
    with pytest.raises(StudioError, match="memory"):
        locator.locate(photo, memory=memory)


def test_a_photo_with_no_landmark_gives_no_position_and_keeps_the_memory(locator, photo_of):
    for pixels in (photo_of(), np.zeros((1, 900, 3), np.uint8)):
        location = locator.locate(pixels, memory="1.33_1.4000_0.0050")
        assert (location.outcome, location.position, location.memory) == ("no_landmark", None, "1.33_1.4000_0.0050")
    assert studio.location_json(location)["voxel"] is None
    with pytest.raises(StudioError, match="not a picture"):
        locator.locate(b"no photo")


def test_twins_are_ambiguous_unless_one_would_put_the_visitor_outside(locator_with, photo):
    location = locator_with(standing(2, 4), MIDDLE).locate(photo)
    assert (location.outcome, location.position) == ("ambiguous", None)
    location = locator_with(standing(6, 0.12), MIDDLE).locate(photo, camera=CAMERA)
    assert miss(location) < 0.02 and [each.index for each in location.position.landmarks] == [1]


def test_twins_in_one_photo_tell_each_other_apart_but_not_once_one_is_moved(locator_with, photo_of):
    both, photo = locator_with(RIGHT, LEFT), photo_of(LEFT, RIGHT)
    location = both.locate(photo)
    assert len(location.position.landmarks) == 2 and miss(location) < 2 * location.position.sigma < 0.06
    moved = locator_with(replace(RIGHT, translation=RIGHT.translation + np.array([0, 0.12, 0])), LEFT).locate(photo)
    assert (moved.outcome, moved.position) == ("ambiguous", None)


def test_a_project_that_cannot_locate_says_what_it_lacks(locator_with, tmp_path):
    with pytest.raises(StudioError, match="no landmarks"):
        locator_with()
    (tmp_path / "wedge.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n")
    with studio.create_project(tmp_path / "a.studio") as project:
        with pytest.raises(StudioError, match="no venue"):
            studio.add_landmark(project, tmp_path / "wedge.obj", MIDDLE, unit="m")
        set_venue(project, "Plan", studio.Venue("plan", None))
        studio.add_landmark(project, tmp_path / "wedge.obj", MIDDLE, unit="m")
        with pytest.raises(StudioError, match="no detector for wedge"):
            studio.Locator(project.document)
