"""The Venue workspace's dialogs, worked with the mouse and the keys."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import studio
from studio.calibration.result import Calibration, Parameter, PhotoFit, Residuals, Stance, TargetFit
from studio.coverage.goals import Goals, Mount, Requirement, Zone
from studio.coverage.venue import Shape
from studio.gui.venue.dialogs.by_photo import PhotoPlacementDialog
from studio.gui.venue.dialogs.camera import PlacedCameraDialog
from studio.gui.venue.dialogs.compare import CompareDialog
from studio.gui.venue.dialogs.goals import GoalsDialog, ZoneDialog
from studio.gui.venue.dialogs.opening import VenueDialog
from studio.gui.venue.dialogs.shape import MountDialog, ShapeDialog
from studio.gui.venue.dialogs.suggest import SuggestDialog
from studio.project.project import Edit
from studio.project.records import CameraRecord

MAKE = """
import sys, pathlib, ezdxf, numpy as np, studio
from studio.formats.cloud import write_cloud
from studio.synthesis.venues import museum, sampled
folder = pathlib.Path(sys.argv[1])
made = studio.make_sample_venue(folder)
studio.store_site(folder / "site.studio", studio.Site("Museum", made.venue, made.goals), [made.layout])
studio.camera_view(made.venue, made.layout.cameras[1], 1920, out=folder / "east.png")
points = np.vstack([sampled(museum(), 0.09), [[80, 60, 1], [-70, 3, 40]]])
write_cloud(folder / "scan.ply", points[:, [0, 2, 1]] * [1000, 1000, -1000])
plan = ezdxf.new(units=4)
room = [(0, 0), (8000, 0), (8000, 5000), (0, 5000)]
plan.modelspace().add_lwpolyline(room, close=True, dxfattribs={"layer": "WALLS"})
plan.modelspace().add_circle((2000, 2000), 400, dxfattribs={"layer": "TABLES"})
plan.saveas(folder / "plan.dxf")
"""
RAIL = Goals(mounts=(Mount("Pole", ((8, 6),), 3),))
TRIANGLE = ((0.123456789, 0), (4, 0), (4, 3))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venue")
    subprocess.run([sys.executable, "-c", MAKE, folder], check=True)
    return folder


@pytest.fixture(scope="module")
def scheme(folder):
    return studio.open_site(folder / "site.studio")


@pytest.fixture(scope="module")
def user(start):
    return start()


@pytest.fixture
def ask(user):
    def ask(kind, *values):
        user.window.ask(dialog := kind(user.window, *values))
        assert QTest.qWaitForWindowExposed(dialog)
        user.settle()
        return dialog

    yield ask
    if user.window.question:
        user.window.question.reject()


def type_in(field, text):
    field.selectAll()
    QTest.keyClicks(field, text) if text else QTest.keyClick(field, Qt.Key.Key_Delete)


def choose(choice, value):
    choice.choose(value)
    choice.activated.emit(choice.currentIndex())


def click(sheet, point):
    QTest.mouseClick(sheet.viewport(), Qt.MouseButton.LeftButton, pos=sheet.position_of(point).toPoint())


def test_a_scan_is_offered_with_its_unit_and_up_axis(user, ask, folder):
    dialog = ask(VenueDialog, folder / "scan.ply", None)
    assert (dialog.fields.unit.value, dialog.fields.up.value) == ("mm", "y")
    assert dialog.size_text.text().startswith("13.0 × 7.0 × 3.4 m") and "2 stray" in dialog.fields.strays.currentText()
    type_in(dialog.voxel, "0.001")
    assert not dialog.use_button.isEnabled()
    type_in(dialog.voxel, "0,5")
    choose(dialog.fields.strays, dialog.fields.glimpse.whole)
    user.settle()
    assert dialog.size_text.text().startswith("150.0 × 60.0")
    user.push(dialog.use_button)
    assert replace(dialog.value, crop=None) == studio.Venue("cloud", folder / "scan.ply", "mm", "y", voxel_size=0.5)
    assert dialog.value.crop[1][0] > 80


def test_a_picture_gets_its_scale_from_two_clicks(user, ask, tmp_path):
    Image.new("RGB", (1000, 600), "white").save(tmp_path / "plan.png")
    dialog = ask(VenueDialog, tmp_path / "plan.png", None)
    assert not dialog.use_button.isEnabled()
    for end in ((100, 100), (900, 100)):
        click(dialog.fields.sheet, end)
    type_in(dialog.fields.distance, "16")
    user.push(dialog.use_button)
    assert dialog.value.plan_scale == pytest.approx(0.02, rel=0.01)


def test_a_dxf_layer_becomes_walls_that_follow_the_ceiling(user, ask, folder):
    dialog = ask(VenueDialog, folder / "plan.dxf", None)
    dialog.fields.layers.findItems("WALLS", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    user.push(dialog.use_button)
    again = ask(VenueDialog, folder / "plan.dxf", dialog.value)
    type_in(again.fields.ceiling, "4")
    user.push(again.use_button)
    (wall,) = again.value.shapes
    assert (np.ptp(wall.outline, axis=0).tolist(), wall.top) == ([8, 5], 4)


def test_a_camera_keeps_its_digits_and_is_never_given_a_guessed_lens(user, ask, scheme):
    lens, placed = studio.Camera.centred(700, 800, 600), scheme.layouts[0].cameras[0]
    guess = Calibration(lens, (), False, "", (), 1.0, (), ())
    cameras = [
        CameraRecord(lens, "a guess", guess),
        CameraRecord(lens, "measured", replace(guess, well_determined=True)),
    ]
    user.session.project.apply(Edit("add cameras", put=cameras))
    dialog = ask(PlacedCameraDialog, placed)
    offered = " ".join(map(dialog.lens.choice.itemText, range(dialog.lens.choice.count())))
    assert "measured" in offered and "a guess" not in offered
    user.push(dialog.use_button)
    assert dialog.value == placed
    user.session.project.undo()

    dialog = ask(PlacedCameraDialog, None, (1, 2, 3))
    type_in(dialog.lens.across, "60")
    type_in(dialog.aim[1], "120")
    user.push(dialog.use_button)
    assert dialog.value is None and "Tilt" in dialog.problem.text()
    type_in(dialog.aim[1], "90")
    user.push(dialog.use_button)
    assert np.degrees(dialog.value.camera.field_of_view[0]) == pytest.approx(60)
    assert dialog.value.venue_from_camera.apply(np.array([0, 0, 3.0])) == pytest.approx([1, 2, 0])


def test_forms_give_metres_and_radians_and_leave_the_rest(user, ask):
    zone = Zone("Till", TRIANGLE)
    dialog = ask(ZoneDialog, zone, Goals((zone,)))
    type_in(dialog.requirement.angle, "90")
    type_in(dialog.requirement.error, "500")
    user.push(dialog.use_button)
    assert dialog.value == replace(zone, requirement=Requirement(angle=np.pi / 2, error=0.5))
    dialog = ask(GoalsDialog, Goals((zone,)))
    user.push(dialog.everywhere)
    type_in(dialog.levels[0][0], "")
    user.push(dialog.use_button)
    assert dialog.value == Goals((zone,), None, levels=Goals().levels[1:])
    dialog = ask(ShapeDialog, Shape("wall", TRIANGLE, 0, 2))
    dialog.corners.setPlainText("1, 2\n3,5 4")
    user.push(dialog.use_button)
    assert dialog.value == Shape("wall", ((1, 2), (3.5, 4)), 0, 2)
    dialog = ask(MountDialog, Mount("Rail", TRIANGLE[:2], 2.5))
    user.push(dialog.area)
    user.push(dialog.use_button)
    assert dialog.value is None and "3 or more corners" in dialog.problem.text()


def test_clicked_pairs_place_a_camera(user, ask, scheme, folder):
    truth = scheme.layouts[0].cameras[1]
    dialog = ask(PhotoPlacementDialog, scheme.venue)
    user.push(dialog.browse)
    user.choose_file(folder / "east.png")
    user.settle()
    choose(dialog.lens, (truth.camera, truth.source))
    for corner in np.array([(4.45, 3.05, 0.9), (6.45, 3.6, 2.5), (6.45, 5.9, 2.5), (7.6, 5.4, 1.0), (0.7, 5.2, 2.1)]):
        click(dialog.sheet, truth.camera.project(truth.venue_from_camera.inverse().apply(corner)))
        place = QPoint(*dialog.picker.eye.project(corner).round().astype(int).tolist())
        QTest.mouseClick(dialog.picker.canvas, Qt.MouseButton.LeftButton, pos=place)
        user.settle()
        assert dialog.pairs.pairs[-1].point_in_object == pytest.approx(corner, abs=0.05)
    assert dialog.pairs.table.topLevelItem(4).text(3).endswith("px")
    user.push(dialog.use_button)
    assert dialog.value.venue_from_camera.translation == pytest.approx(truth.venue_from_camera.translation, abs=0.15)


def test_only_a_determined_calibration_with_a_world_frame_places_a_camera(user, ask, scheme):
    truth, nothing = scheme.layouts[0].cameras[1], Residuals()
    stance = Stance(truth.venue_from_camera.inverse(), (), (), ((1e-4, 0, 0), (0, 0, 0), (0, 0, 0)))
    board = TargetFit("the board", stance, nothing, nothing, (), world_from_object=truth.venue_from_camera)
    photos = PhotoFit("lost.png", (board,)), PhotoFit("door.png", (board,), world=stance)
    made = [
        Calibration(truth.camera, (Parameter("fx", 1, (1, 2), sure),), sure, "", photos, 1, (), ())
        for sure in (False, True)
    ]
    user.session.project.apply(Edit("calibrate", put=[CameraRecord(each.camera, each.source, each) for each in made]))
    dialog = ask(PhotoPlacementDialog, scheme.venue)
    choose(dialog.method, dialog.calibration)
    user.settle()
    assert dialog.calibration.choice.count() == 1 and "give or take 10.0 mm" in dialog.outcome.text()
    user.push(dialog.use_button)
    user.session.project.undo()
    assert dialog.value.venue_from_camera.matrix == pytest.approx(truth.venue_from_camera.matrix)


def test_a_suggestion_can_be_cancelled_and_keeps_fixed_cameras(user, ask, scheme):
    first, *others = scheme.layouts[0].cameras
    values = replace(scheme.venue, voxel_size=0.5), RAIL, studio.Layout("A", (replace(first, fixed=True), *others))
    dialog = ask(SuggestDialog, *values)
    dialog.use_button.click()
    job = dialog.errand.job
    dialog.reject()
    assert job.cancelled and dialog.value is None
    dialog = ask(SuggestDialog, *values)
    type_in(dialog.count, "1")
    user.push(dialog.use_button)
    user.settle()
    assert dialog.outcome.text().startswith("2 cameras")
    user.push(dialog.use_button)
    assert [each.name for each in dialog.value.cameras] == ["Entrance", "Camera 2"]


def test_layouts_are_compared_by_zone(ask, scheme):
    dialog = ask(CompareDialog, scheme.venue, scheme.goals, [*scheme.layouts, studio.Layout("<b>None</b>")])
    engine = dialog.table.topLevelItem(2)
    assert [engine.text(column).split(",")[0] for column in range(3)] == ["Engine", "100%", "0%"]
    place = dialog.maps[0].position_of((2, 3)).toPoint()
    met, missed = (sheet.viewport().grab().toImage().pixelColor(place) for sheet in dialog.maps)
    assert met.blue() > met.red() and missed.red() > missed.blue()
