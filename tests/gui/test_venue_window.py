"""Whole jobs in the Venue workspace, in the real window."""

import importlib
import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from studio.coverage.aiming import angles
from studio.coverage.colours import BLIND, MET
from studio.coverage.space import Cell
from studio.formats.cloud import write_cloud
from studio.gui.venue.state.grips import Role, grips_of
from studio.synthesis.venues import museum, sampled

SURVEY = np.array([512_000.0, 5_403_000.0, 300.0])


@pytest.fixture(scope="module")
def window(start):
    driver = start()
    return importlib.import_module("venue_driver").Planner(driver)


@pytest.fixture
def planner(window):
    window.press("Ctrl+N")
    window.covering.show(metric="met")
    return window


def colour_at(planner, place, view=None):
    planner.settle()
    scene = view is planner.page.scene
    image: QImage = view.canvas.grabFramebuffer() if scene else planner.page.plan.viewport().grab().toImage()
    return image.pixelColor(*planner.pixel(place, view).round().astype(int).tolist()).getRgb()[:3]


def test_a_room_is_drawn_covered_probed_and_exported(planner, tmp_path):
    scheme, covering, page = planner.scheme, planner.covering, planner.page
    planner.press("Ctrl+B")
    planner.accept()
    planner.click((5, 5), (25, 5), (25, 15), (5, 15), (5, 5))
    assert planner.summary.area == pytest.approx(200, rel=0.08)
    assert planner.summary.share == 0

    planner.press("C")
    planner.drag((6, 10), (20, 10))
    open_share = planner.summary.share
    assert 0.6 < open_share < 0.9
    assert page.results.headline.text().startswith(str(int(open_share * 100)))
    assert "1.5 m above the floor" in page.results.definition.text()
    assert colour_at(planner, (22, 11)) == colour_at(planner, (22, 11, 1.75), page.scene) == MET

    planner.press("B")
    planner.drag((12, 8), (14, 12))
    assert colour_at(planner, (22, 11)) == colour_at(planner, (22, 11, 1.75), page.scene) == BLIND
    planner.press("N")
    assert covering.spot.area == max(spot.area for spot in planner.summary.blind_spots) > 40
    assert covering.facts.value.met is False

    planner.press("Esc")
    planner.click((10.1, 9.1))
    planner.settle()
    assert np.abs(np.subtract(covering.probe, (40, 36, 6))).max() <= 1
    assert [name for name, _ in covering.facts.value.seen] == ["Camera 1"]
    planner.click((20.1, 12.1, 1.75), view=page.scene)
    assert np.abs(np.subtract(covering.probe, (80, 48, 6))).max() <= 1
    planner.type(page.probe.address, "52, 40, 2")
    planner.settle()
    assert (covering.facts.value.cell, covering.display.mode) == (Cell.OCCUPIED, "slice")
    planner.type(page.probe.address, "900 0 0")
    assert "outside the venue" in planner.driver.message

    planner.click((12, 9))
    planner.drag((14, 12), (15, 14))
    assert np.allclose(scheme.selected.outline[2], (15, 14), atol=0.2)
    planner.press("Del")
    assert planner.summary.share == open_share
    planner.press("Z")
    planner.drag((18, 8), (22, 12))
    assert (planner.summary.zones[0].name, planner.summary.zones[0].share) == ("Zone 1", 1)

    planner.press("C")
    planner.drag((2, 2), (0.5, 2))
    planner.settle()
    assert covering.picture.value.idle == {"Camera 2"}
    planner.press("Del")

    planner.type(page.bar.voxel, "0.001")
    assert planner.driver.message and scheme.stored.venue.voxel_size == 0.25
    planner.type(page.bar.voxel, "0.5")
    for keys, name in (("Ctrl+Shift+E", "out.npz"), ("Ctrl+Shift+L", "out.json"), ("Ctrl+P", "out.pdf")):
        planner.settle()
        planner.press(keys)
        planner.driver.choose_file(tmp_path / name)
        planner.settle()
        assert planner.driver.message.startswith("Wrote") and (tmp_path / name).is_file()
    with np.load(tmp_path / "out.npz") as arrays:
        assert arrays["free"].sum() == planner.summary.free_voxels
    assert [each["name"] for each in json.loads((tmp_path / "out.json").read_text())] == ["Camera 1"]
    planner.driver.drop(tmp_path / "out.json", on=page.plan)
    planner.settle()
    assert [each.layout.name for each in scheme.layouts] == ["Layout 1", "out"]


def test_a_drag_previews_and_commits_once_and_layouts_keep_their_own_cameras(planner):
    scheme, page, project = planner.scheme, planner.page, lambda: planner.driver.session.project
    planner.press("Ctrl+Shift+O")
    before, first, step = planner.summary, scheme.cameras[0], project().undoable.number
    position = first.venue_from_camera.translation

    planner.drag(position, (3, 2), (4, 3), release=False)
    assert planner.summary.covered_fraction != before.covered_fraction
    assert project().undoable.number == step
    planner.release(planner.pixel((4, 3)))
    assert np.allclose(scheme.stored.layout.cameras[0].venue_from_camera.translation, (4, 3, position[2]), atol=0.1)
    planner.press("Ctrl+Z")
    assert (scheme.cameras[0], planner.summary) == (first, before)
    planner.drag(position, (4, 3), release=False)
    planner.press("Esc")
    planner.release(planner.pixel((4, 3)))
    assert (scheme.cameras[0], planner.summary) == (first, before)

    planner.press("Ctrl+Shift+D")
    planner.click(position, view=page.scene)
    grips = {grip.role: grip for grip in grips_of(scheme.camera, page.scene.eye(), 0)}
    planner.drag(grips[Role.AIM].point, (5, 5, grips[Role.AIM].point[2]), view=page.scene)
    assert angles(scheme.camera.venue_from_camera)[0] == pytest.approx(np.arctan2(*(5 - position[1::-1])), abs=0.05)
    planner.drag_pixels(grips[Role.HEIGHT].pixel, np.add(grips[Role.HEIGHT].pixel, [0, 12]), view=page.scene)
    assert scheme.camera.venue_from_camera.translation[2] < position[2] - 0.1
    for name, text in (("height", "2,2"), ("tilt", "30"), ("range", "4"), ("range", "-1")):
        planner.type(page.inspector.fields[name], text)
    assert "above zero" in planner.driver.message
    planner.press("K")
    pose = scheme.camera.venue_from_camera
    assert (pose.translation[2], np.degrees(angles(pose)[1])) == pytest.approx((2.2, 30))
    assert (scheme.camera.range, scheme.camera.fixed) == (4, True)
    planner.press("L")
    planner.settle()
    assert page.scene.through.isVisible() and planner.covering.view.value.std() > 5
    planner.press("PgDown")
    assert (scheme.cameras[0], planner.summary) == (first, before)

    layer = sum(planner.covering.picture.value.counts)
    planner.press("2")
    planner.press("Shift+V")
    planner.settle()
    whole = planner.covering.picture.value
    assert whole.shown.sum() == sum(whole.counts) > 5 * layer
    QTest.mouseClick(
        page.histogram.bars, Qt.MouseButton.LeftButton, pos=QPoint(30, int(3.5 * page.histogram.bars.pitch))
    )
    planner.settle()
    assert planner.covering.picture.value.shown.sum() == sum(whole.counts) - whole.counts[1] < sum(whole.counts)


def test_the_selected_camera_shows_its_own_voxels(planner):
    def counts():
        planner.settle()
        return planner.covering.picture.value.counts

    planner.press("Ctrl+Shift+O")
    planner.settle()
    planner.press("2")
    by_number, alone, sightings = counts(), 0, 0
    planner.press("8")
    for placed in planner.scheme.cameras:
        planner.click(placed.venue_from_camera.translation)
        blind, _, shared, own, _ = counts()
        assert planner.covering.picture.value.legend[3][0] == f"{placed.name} alone"
        assert blind == by_number[0]
        alone, sightings = alone + own, sightings + own + shared
    assert alone == by_number[1] > 0
    assert sightings == np.dot(by_number[:5], range(5))
    planner.press("3")


def test_a_scan_in_survey_coordinates_is_dropped_cropped_lost_and_found(planner, tmp_path):
    scheme, page, path = planner.scheme, planner.page, tmp_path / "scan.ply"
    write_cloud(path, sampled(museum(), 0.08) + SURVEY)
    planner.driver.drop(path, on=page)
    planner.accept()
    whole = planner.summary.area
    planner.press("C")
    planner.drag(*SURVEY + np.array([[0.6, 0.6, 0], [5, 4, 0]]))
    seen = SURVEY + np.array([4.1, 2.1, 1.7])
    assert colour_at(planner, seen) == MET
    assert np.abs(planner.covering.model.value.scenery.points.vertices).max() < 1000

    planner.press("X")
    planner.drag(*SURVEY + np.array([[-0.4, -0.4, 0], [9.4, 7.4, 0]]))
    cropped = planner.summary
    assert 0.5 * whole < cropped.area < 0.8 * whole

    path.rename(tmp_path / "moved.ply")
    planner.driver.workspace.check_files()
    planner.settle()
    assert "cannot be found" in planner.driver.message
    planner.press("Ctrl+Alt+F")
    planner.driver.choose_file(tmp_path / "moved.ply")
    assert (planner.summary, len(scheme.cameras), planner.driver.message) == (cropped, 1, "")
