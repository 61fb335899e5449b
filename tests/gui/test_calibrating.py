"""The Calibrate workspace, from photos to an exported camera."""

import json
import shutil
from itertools import product

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.calibration.board import Board
from studio.formats.mesh import write_mesh
from studio.formats.pairs import write_pairs
from studio.formats.photo import write_picture
from studio.geometry.arrays import normalised
from studio.geometry.camera import Camera
from studio.geometry.cuboid import cuboid
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose, about_centre, camera_centre, looking_along
from studio.gui.calibrate import drawings
from studio.gui.calibrate.jobs import SAMPLE_CAMERA
from studio.gui.calibrate.state.figures import placement_texts, typed_placement
from studio.synthesis.boards import photograph_board

CAMERA = Camera.centred(560, 640, 480)
VIEW = about_centre(
    looking_along(normalised(np.array([-0.5, 0.8, -0.5])), (0, 0, -1)), np.array([0, 0, 4.0]), np.zeros(3)
)


@pytest.fixture(scope="module")
def opened(start):
    user = start(HF_HUB_OFFLINE=1)
    user.press("Ctrl+2")
    user.page = user.window.page
    user.bench, user.first_focus = user.page.bench, QApplication.focusWidget()
    user.push(user.page.welcome.sample_button)
    user.settle()
    user.sample = shutil.copy(user.session.project.path, user.home / "unnamed" / "kept.studio")
    return user


@pytest.fixture
def user(opened, request):
    """On a fresh copy of the calibrated sample."""
    opened.drop(shutil.copy(opened.sample, opened.sample.with_stem(request.node.originalname)), on=opened.page)
    opened.press("V")
    opened.settle()
    return opened


def begin_with(user, path, pixels):
    write_picture(path, pixels)
    user.press("Ctrl+N")
    user.drop(path, on=user.page)
    user.settle()


def answer(user, fields=(), texts=()):
    for field, text in zip(fields, texts, strict=True):
        field.setText(text)
    user.push(user.window.question.use_button)


def calibrate(user):
    user.press("F5")
    user.settle()
    assert not user.message
    return user.bench.solving.result


def test_the_sample_reopens_calibrated_and_each_layer_shows(user):
    low, high = user.bench.solving.result.calibration.focal_interval_px
    assert low < SAMPLE_CAMERA.fx < high and user.page.results.verdict.text() == "Calibrated"
    assert len(user.bench.solving.ticked) == 3 and user.session.camera is user.bench.solving.result.record
    assert {figure.note for figure in user.page.results.parameters.figures} <= {"measured", "assumed"}
    assert len(user.page.plot.curve.getData()[0]) > 10
    assert user.window.minimumSizeHint().width() <= 1366 and user.window.minimumSizeHint().height() <= 700
    before = user.photo_pixels()
    for key in ("1", "2", "3", "4", "U", "Tab"):
        user.press(key)
        user.settle()
        assert (np.abs(user.photo_pixels() - before).max(-1) > 12).sum() > 200, key
        user.press(key)
        assert np.array_equal(user.photo_pixels(), before), key


def test_the_empty_workspace_opens_with_no_field_that_would_take_the_keys(opened):
    assert opened.first_focus is not opened.page.lens.focal


def test_keys_are_live_only_in_their_own_workspace(user):
    user.press("Q")
    assert user.session.photo.status == "open"
    user.press("Ctrl+1")
    user.press("Del")
    user.press("Ctrl+K")
    user.push(user.window.question.calibrate_button)
    assert user.window.page is user.page and user.bench.evidence.targets


def test_the_camera_is_placed_in_the_world_and_exported(user, tmp_path):
    in_board = np.array(user.bench.fit.stance.position)
    user.press("P")
    answer(user, user.window.question.fields, ["1", "2", "3", "180", "0", "0"])
    user.settle()
    world = user.bench.solving.result.photo.world
    assert world.position == pytest.approx([1, 2, 3] + in_board * [1, -1, -1], abs=1e-3)
    assert user.page.results.world.isVisible()
    assert world.orientation_within == user.bench.fit.stance.orientation_within
    assert user.page.results.world.figures[-1].interval == f"within {np.degrees(world.orientation_within):.2f}°"
    user.press("Ctrl+E")
    user.window.question.formats["opencv"].setChecked(True)
    answer(user)
    user.choose_file(tmp_path / "camera.yml")
    user.settle()
    written = cv2.FileStorage(str(tmp_path / "camera.yml"), cv2.FILE_STORAGE_READ)
    assert written.getNode("camera_matrix").mat() == pytest.approx(user.session.camera.camera.matrix)
    user.press("Ctrl+C")
    user.settle()
    assert json.loads(QApplication.clipboard().text())["well_determined"]


def test_changed_evidence_outdates_the_result_and_stops_the_job(user):
    first = user.bench.solving.result.record
    user.bench.solving.start()
    user.bench.evidence.remove()
    user.settle()
    assert user.bench.solving.result.record is first and user.page.results.verdict.text() == "Out of date"
    assert not user.page.menus.actions["export_camera"].isEnabled()
    user.press("Ctrl+Z")
    assert user.page.results.verdict.text() == "Calibrated"


def test_reopening_keeps_the_lens_choice_and_notices_any_change(user):
    def reopen():
        stored = user.session.project.path
        user.press("Ctrl+N")
        user.drop(stored, on=user.page)
        return user.page.results.verdict.text(), user.bench.solving.choices.lens

    user.bench.solving.choose(lens="standard")
    calibrate(user)
    assert reopen() == ("Calibrated", "standard")
    # The corners stay where they were, so no residual would tell.
    user.bench.evidence.add_board(Board(9, 6, 0.025, "5X5_100"), [user.session.photo.id])
    assert reopen() == ("Out of date", "standard")


def test_the_camera_is_given_to_other_photos(user, tmp_path):
    calibrated = user.session.photo
    user.drop(shutil.copy(calibrated.path, tmp_path / "later.png"), on=user.page)
    user.settle()
    user.session.select_photo(calibrated)
    user.press("Ctrl+K")
    answer(user)
    assert [photo.camera_id for photo in user.session.photos] == [calibrated.camera_id] * 4


def test_a_board_seen_straight_on_is_not_determined_and_cannot_be_exported(user, tmp_path):
    board = Board(8, 6, 0.025)
    pose = about_centre(np.eye(3), np.array([0, 0, 0.5]), board.corners.mean(0))
    begin_with(user, tmp_path / "flat.png", photograph_board(board, CAMERA, pose, np.random.default_rng(1)))
    user.press("B")
    user.window.question.columns.setValue(8)
    answer(user, [user.window.question.square], ["wide"])
    assert "not a number" in user.window.question.problem.text()
    answer(user, [user.window.question.square], ["25"])
    result = calibrate(user)
    assert user.page.results.verdict.text() == "Focal length not determined" and user.bench.fit.ambiguous
    assert user.page.results.parameters.figures[0].note == "not determined"
    assert user.page.results.advice.text() and not result.calibration.well_determined
    assert not user.page.menus.actions["export_camera"].isEnabled()


def test_surveyed_points_are_imported_typed_and_checked(user, tmp_path):
    pixels = np.array(list(product(np.linspace(50, 600, 4), np.linspace(40, 440, 4))))
    points = VIEW.inverse().apply(CAMERA.rays(pixels) * np.random.default_rng(2).uniform(2, 8, (16, 1)))
    write_pairs(tmp_path / "points.csv", [PointPair(*pair) for pair in zip(points[1:], pixels[1:], strict=True)])
    begin_with(user, tmp_path / "hall.png", np.full((480, 640, 3), 128, np.uint8))
    user.drop(tmp_path / "points.csv", on=user.page)
    answer(user)
    user.press("K")
    user.click(tuple(pixels[0] - [20, 0]))
    assert user.bench.points.pixel
    for value, key in zip(points[0], (Qt.Key.Key_Tab, Qt.Key.Key_Return, Qt.Key.Key_Return), strict=True):
        QTest.keyClicks(QApplication.focusWidget(), f"{value:.4f}")
        QTest.keyClick(QApplication.focusWidget(), key)
    user.pump()
    table = user.page.points.table
    assert user.bench.points.rows[15].pair.point_in_object == pytest.approx(points[0], abs=1e-4)
    table.item(15, 5).setCheckState(Qt.CheckState.Checked)
    user.pump()
    table.item(0, 3).setText("9999")
    user.pump()
    assert "outside" in user.message and table.item(0, 3).text() == f"{pixels[1, 0]:.1f}"
    result = calibrate(user)
    assert result.calibration.focal_px == pytest.approx(CAMERA.fx, rel=0.02)
    assert user.bench.fit.stance.position == pytest.approx(camera_centre(VIEW), abs=0.1)
    assert float(table.item(15, 6).text()) == pytest.approx(20, abs=2)
    assert "check point" in user.page.results.advice.text().lower() and not result.calibration.well_determined
    table.item(15, 3).setText(str(pixels[0, 0]))
    assert calibrate(user).calibration.well_determined
    for verdict in ("Calibrated", "Out of date"):
        stored = user.session.project.path
        user.press("Ctrl+N")
        user.drop(stored, on=user.page)
        assert user.page.results.verdict.text() == verdict
        table.item(2, 0).setText("0.5")


def test_a_box_is_marked_and_its_corner_picked_and_edges_are_clicked(user):
    user.press("X")
    answer(user, user.window.question.sides, ["300", "200", "100"])
    user.press("F5")
    assert "needs a box" in user.message
    user.drag((100, 100), (300, 300))
    user.drag((500, 400), (800, 600))
    assert [bool(target.prompt.box) for target in user.bench.evidence.targets] == [False, True, True]
    user.press("K")
    corners = np.array(list(product((-0.15, 0.15), (-0.1, 0.1), [0.1])))
    for number, place in enumerate(user.page.scene_panel.stage().viewpoint.project(corners)):
        QTest.mouseClick(user.page.scene_panel.canvas, Qt.MouseButton.LeftButton, pos=QPoint(*map(round, place + 2)))
        user.click((550 + 60 * number, 500))
    assert [row.pair.point_in_object for row in user.bench.points.rows] == [tuple(corner) for corner in corners]
    user.drag((550, 500), (550, 560))
    assert user.bench.points.rows[0].pair.pixel == pytest.approx((550, 560), abs=3)
    user.press("E")
    user.click((100, 700))
    user.click((900, 720))
    user.press("Return")
    assert len(user.bench.evidence.lines) == 1
    user.press("Ctrl+Z")
    assert not user.bench.evidence.lines


def test_a_mesh_file_becomes_evidence_and_a_datasheet_a_prior(user):
    path = user.home / "brick.glb"
    write_mesh(path, cuboid((0.1, 0.2, 0.3)))
    user.press("M")
    user.choose_file(path)
    user.settle()
    assert user.bench.evidence.target.mesh_id == user.session.mesh.id
    user.press("Del")
    user.press("Shift+L")
    for text, key in (("4.1", Qt.Key.Key_Tab), ("5", Qt.Key.Key_Return)):
        QTest.keyClicks(QApplication.focusWidget(), text)
        QTest.keyClick(QApplication.focusWidget(), key)
    assert calibrate(user).calibration.prior.focal_px == pytest.approx(820)
    assert {"Lens", "Prior, datasheet"} <= {figure.name for figure in user.page.results.focal.figures}


def test_a_board_is_printed_and_then_offered_at_its_size(user, tmp_path):
    user.press("Ctrl+P")
    user.window.question.kind.setCurrentText("ChArUco")
    answer(user, [user.window.question.square], [""])
    user.choose_file(tmp_path / "board.pdf")
    user.settle()
    assert (tmp_path / "board.pdf").read_bytes().startswith(b"%PDF")
    assert user.bench.board.dictionary and user.bench.board.square


@pytest.mark.parametrize("texts", [["1", "-2", "3", "10", "20", "30"], ["0", "0", "0", "170", "-60", "-120"]])
def test_a_placement_reads_back(texts):
    pose = typed_placement(texts)
    assert typed_placement(placement_texts(pose)).matrix == pytest.approx(pose.matrix, abs=1e-5)
    assert typed_placement(["0", "0", "0", "90", "0", "90"]).apply(np.array([0, 1.0, 0])) == pytest.approx([0, 0, 1])


def test_the_ellipsoid_holds_95_percent():
    generator = np.random.default_rng(0)
    root = generator.normal(size=(3, 3))
    stance = drawings.Stance(Pose.from_rotation(np.eye(3)), (0, 0, 0), (), root @ root.T)
    inside = np.linalg.norm(
        generator.normal(size=(20000, 3)) @ root.T @ np.linalg.inv(drawings.ellipsoid_axes(stance)), axis=1
    )
    assert (inside < 1).mean() == pytest.approx(0.95, abs=0.01)
