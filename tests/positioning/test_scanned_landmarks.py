"""Scanned objects as landmarks: their files, and being located by them."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from exact_map import exact_map
from typer.testing import CliRunner

import studio
from studio import Camera, Pose, Shape, StudioError, Venue
from studio.cli import labels, landmarks
from studio.geometry.pose import camera_centre, mirrored_tilt
from studio.operations.maps import save_map
from studio.operations.venues import set_venue
from studio.positioning.focal import Belief
from studio.positioning.locate import placed
from studio.positioning.maps import seen_map
from studio.scanning.maps import Tracked
from studio.synthesis import carton
from studio.web.answers import venue_json
from studio.web.limits import Limits

STANDS = Pose(np.eye(3), np.array([4.0, 5, 1]))


@pytest.fixture
def project(tmp_path):
    save_map(tmp_path / "carton.map", exact_map())
    with studio.create_project(path := tmp_path / "hall.studio") as opened:
        set_venue(opened, "Hall", Venue("plan", None, shapes=(Shape("floor", ((0, 0), (9, 0), (9, 9), (0, 9)), 0, 3),)))
        studio.add_landmark(opened, tmp_path / "carton.map", STANDS)
    return path


@pytest.fixture(scope="module")
def photo():
    take = carton.slide_past(1)
    return next(carton.film(take)), STANDS.apply(camera_centre(take.camera_from_carton[0]))


def miss(location, place):
    return np.linalg.norm(location.position.venue_from_camera.translation - place)


def records(project):
    return list(studio.read_document(project).landmarks.values())


def test_it_locates_a_photo_with_no_detector_and_owns_up_to_its_size(project, photo):
    locator, (pixels, place) = studio.Locator(project), photo
    known, unknown = locator.locate(pixels, camera=carton.CAMERA), locator.locate(pixels)
    assert miss(known, place) < 0.015 * np.linalg.norm(place - STANDS.translation) < known.position.sigma < 0.03
    assert miss(unknown, place) < 2 * unknown.position.sigma < 0.2
    assert locator.locate(pixels[:, ::-1].copy()).position is None
    corners = venue_json(locator, Limits())["landmarks"][0]["corners"]
    assert np.mean(corners, 0) == pytest.approx(STANDS.apply(carton.BOUNDS.mean(0)), abs=0.01)


@pytest.mark.parametrize("shift", [0, 0.01])
def test_a_second_copy_or_a_second_scan_gives_no_place(project, photo, shift):
    save_map(other := project.with_name("other.map"), exact_map().moved(Pose(np.eye(3), np.full(3, shift))))
    studio.stand_landmark(project, other, (7, 2, 1))
    assert studio.locate(project, photo[0], camera=carton.CAMERA).outcome == "ambiguous"


def test_one_flat_side_from_afar_gives_no_place(project):
    mapped, camera, known = exact_map(), Camera.centred(3000, 800, 600), Belief(np.log(3000), 0, "given")
    points = mapped.points[mapped.points[:, 1] < carton.BOUNDS[0, 1] + 1e-6]
    pose = studio.aimed_at((1.5, -2.5, 0.3), (0, 0, 0)).inverse()
    wrong = mirrored_tilt(pose, np.array([0.0, 1, 0]))
    found = Tracked("carton", wrong, True, points, camera.project(pose.apply(points)), 0.5)
    location = placed(studio.Locator(project).scene, [seen_map(0, mapped, found, camera, known)], camera, known, None)
    assert location.position is None
    assert "tilt" in location.message


def test_reach_counts_it_from_where_it_was_filmed(project):
    eyes = STANDS.apply(np.array([(0.5, 0, 0.4), (3, 0, 1.9), (0.1, 0, 0.6), (0.5, 0, -0.3)]))
    assert studio.phone_coverage(project).at_points(eyes).located.tolist() == [True, False, False, False]


def test_the_command_stands_it_once_it_has_a_size(project):
    words = ["landmark", "add", str(project), str(project.with_name("carton.map")), "--at", "2,3", "--json"]
    (made,) = json.loads(CliRunner().invoke(landmarks.commands, words).stdout)["landmarks"]
    assert (made["name"], made["object"], made["detector"]) == ("carton 2", None, True)
    assert np.array(made["venue_from_object"])[:3, 3] == pytest.approx([2, 3, 0], abs=0.015)
    save_map(raw := project.with_name("raw.map"), replace(exact_map(), scaled=False))
    with pytest.raises(StudioError, match="no real size"):
        studio.stand_landmark(project, raw, (1, 1))


def test_a_moved_map_is_relinked_and_a_changed_one_must_be_adopted(project):
    (moved := project.parent / "scans" / "carton.map").parent.mkdir()
    project.with_name("carton.map").rename(moved)
    with pytest.raises(StudioError, match="missing"):
        studio.Locator(project)
    assert studio.relink(project, project.parent) == 1
    save_map(moved, exact_map().moved(Pose(np.eye(3), np.array([0.5, 0, 0]))))
    assert studio.project_status(project).changed_maps == [str(moved)]
    with pytest.raises(StudioError, match="has changed"):
        studio.Locator(project)
    assert "Check how" in CliRunner().invoke(labels.commands, ["relink", str(project), "--adopt-changed"]).stdout
    assert records(project)[0].landmark.venue_from_object.translation == pytest.approx([3.5, 5, 1], abs=0.003)
    assert not studio.project_status(project).changed_maps


def test_a_merge_keeps_our_copy_of_the_map(project, tmp_path_factory):
    theirs = shutil.copytree(project.parent, tmp_path_factory.mktemp("their") / "copy")
    studio.set_signs(theirs / project.name, "carton", [studio.Sign("Exit")])
    studio.stand_landmark(theirs / project.name, theirs / "carton.map", (1, 1, 0))
    assert not studio.merge(project, theirs / project.name).conflicts
    assert [each.scanned.path for each in records(project)] == [project.with_name("carton.map")] * 2
    assert records(project)[0].landmark.signs
