"""Correcting poses by hand in the real window, on a computer that has no weights."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from studio.geometry.pairs import pair_residuals
from studio.geometry.pose import Pose, rotation_angle
from studio.geometry.symmetry import Axis, Symmetries
from studio.gui.dialogs.pose import PoseDialog
from studio.gui.gizmo import Handle
from studio.gui.state.moving import gizmo_on
from studio.project.project import Edit
from studio.project.records import Label

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


@pytest.fixture(scope="module")
def opened(start, tmp_path_factory):
    user = start(HF_HUB_OFFLINE=1, HF_HUB_CACHE=tmp_path_factory.mktemp("hub"))
    user.press("Ctrl+Shift+O")
    user.wait(lambda: (user.label and user.label.fit) or user.message)
    user.settle()
    user.fitted, user.mesh = replace(user.label, by_hand=False), user.session.mesh
    return user


@pytest.fixture
def user(opened):
    """With the sample's fitted label alone, as if a program had proposed it, and with the snap off."""
    opened.workspace.cancel()
    others = [label for label in opened.session.labels if label.id != opened.fitted.id]
    opened.session.project.apply(Edit("start afresh", put=[opened.fitted, opened.mesh], remove=others))
    if opened.session.settings.snap:
        opened.press("M")
    opened.press("V")
    yield opened
    assert "unexpected" not in opened.message


def degrees_between(first, second):
    return float(np.degrees(rotation_angle(first.rotation, second.rotation)))


def centre_pixel(user):
    return gizmo_on(user.window.page.photo_view.stage()).middle


def in_3d(user, *points, button=LEFT):
    widget, positions = (
        user.window.page.scene_panel.view.canvas.native,
        [QPoint(*map(round, point)) for point in points],
    )
    QTest.mousePress(widget, button, pos=positions[0])
    for position in positions[1:]:
        QTest.mouseMove(widget, position)
        user.pump()
    QTest.mouseRelease(widget, button, pos=positions[-1])
    user.pump()


def test_a_drag_previews_then_saves_one_step_and_the_snap_is_another(user):
    user.press("M")
    assert json.loads((user.home / "window.json").read_text())["snap"]
    user.press("Space")
    user.press("G")
    accepted, view, start = user.session.document, user.window.page.photo_view, centre_pixel(user)
    end = view.position_of(start + np.array([24, 12])).toPoint()
    QTest.mousePress(view.viewport(), LEFT, pos=view.position_of(start).toPoint())
    QTest.mouseMove(view.viewport(), end)
    user.pump()
    by_hand = user.workspace.pose
    assert user.session.document is accepted and np.allclose(centre_pixel(user) - start, [24, 12], atol=3)
    QTest.mouseRelease(view.viewport(), LEFT, pos=end)
    assert user.label.camera_from_object == by_hand and user.label.by_hand and not user.label.accepted
    user.wait(lambda: user.label.fit)
    assert np.allclose(centre_pixel(user), start, atol=2)
    user.press("Ctrl+Z")
    assert user.label.camera_from_object == by_hand and "Not scored" in user.window.page.inspector.verdict.text()
    user.press("Ctrl+Z")
    assert user.label == replace(user.fitted, accepted=True)


def test_escape_takes_back_a_drag(user):
    user.press("G")
    view, start = user.window.page.photo_view, centre_pixel(user)
    QTest.mousePress(view.viewport(), LEFT, pos=view.position_of(start).toPoint())
    QTest.mouseMove(view.viewport(), view.position_of(start + 50).toPoint())
    user.press("Esc")
    QTest.mouseRelease(view.viewport(), LEFT, pos=view.position_of(start + 50).toPoint())
    assert user.label == user.fitted and user.workspace.pose == user.fitted.camera_from_object


def test_the_gizmo_works_in_3d_and_a_drag_beside_it_turns_the_view(user):
    user.press("G")
    view = user.window.page.scene_panel.view
    gizmo = gizmo_on(view.stage())
    in_3d(user, gizmo.middle, gizmo.middle + np.array([20, 0]))
    assert np.allclose(gizmo_on(view.stage()).middle - gizmo.middle, [20, 0], atol=1)
    in_3d(user, *gizmo_on(view.stage()).ring(Handle.ROLL)[[6, 12]])
    assert degrees_between(user.workspace.pose, user.fitted.camera_from_object) == pytest.approx(30, abs=3)
    pose, eye = user.workspace.pose, view.stage().viewpoint.eye_from_camera
    in_3d(user, (5, 5), (15, 5), (45, 5))
    assert user.workspace.pose == pose and degrees_between(view.stage().viewpoint.eye_from_camera, eye) > 5


def test_a_run_of_nudges_is_one_step_and_is_scored_but_not_moved(user):
    before, places = user.fitted.camera_from_object, []
    for key in ("Right", "Shift+Right", "Ctrl+Right"):
        user.press(key)
        places.append(user.label.camera_from_object.translation[0])
    steps = np.diff([before.translation[0], *places])
    assert np.allclose(steps / steps[0], [1, 0.2, 10]) and steps[0] > 0
    user.press("Ctrl+Alt+Up")
    nudged = user.label.camera_from_object
    assert degrees_between(nudged, before) == pytest.approx(10)
    user.wait(lambda: user.label.fit)
    assert user.label.camera_from_object == nudged and user.label.dice < user.fitted.dice
    user.press("Ctrl+Z")
    assert user.label == user.fitted


def test_flips_turn_about_the_objects_axes(user):
    before, centre = user.fitted.camera_from_object, user.workspace.loading.shape.centre
    user.press("U")
    assert np.allclose(user.workspace.pose.rotation[:, 0], before.rotation[:, 1])
    assert np.allclose(user.workspace.pose.apply(centre), before.apply(centre))
    for key in ("U", "Shift+X", "Shift+Y"):
        user.press(key)
    assert np.allclose(user.workspace.pose.matrix, before.matrix, atol=1e-6)


def test_typed_values(user):
    user.press("T")
    (dialog,) = user.window.findChildren(PoseDialog)
    for text, problem in (("far", "not a number"), ("-900", "behind the camera"), ("612,5", None)):
        dialog.fields[2].selectAll()
        QTest.keyClicks(dialog.fields[2], text)
        QTest.keyClick(dialog.fields[2], Qt.Key.Key_Return)
        assert problem in dialog.problem.text() if problem else not dialog.isVisible()
    assert np.allclose(user.workspace.pose.translation, [*user.fitted.camera_from_object.translation[:2], 0.6125])


def test_four_pairs_give_a_pose_with_nothing_else_and_can_be_dragged_and_removed(user):
    truth, camera, pairing = user.fitted.camera_from_object, user.session.camera.camera, user.workspace.drawing.pairing
    user.press("Del")
    user.press("K")
    stage = user.window.page.scene_panel.view.stage()
    grid = np.mgrid[: stage.viewpoint.camera.width : 16, : stage.viewpoint.camera.height : 16].reshape(2, -1).T
    on_mesh = np.array([point for point in grid if stage.hit(point, stage.selected)])
    for direction in ([1, 0.2], [-1, -0.2], [-0.2, 1], [0.2, -1]):
        assert not user.workspace.pose
        in_3d(user, on_mesh[(on_mesh @ direction).argmax()])
        user.click(camera.project(truth.apply(np.array(pairing.picked))))
    assert len(user.label.pairs) == 4 and user.label.mask is None and degrees_between(user.workspace.pose, truth) < 3
    user.press("R")
    user.wait(lambda: user.label.fit or user.message)
    assert np.abs(pair_residuals(user.label.pairs, camera, user.workspace.pose)).max() < 4

    first, *rest = user.label.pairs
    user.drag(first.pixel, np.add(first.pixel, 30))
    assert np.allclose(user.label.pairs[0].pixel, np.add(first.pixel, 30), atol=3)
    assert user.window.page.inspector.pairs.rows[0].residual.text().endswith(" px")
    user.click(user.label.pairs[0].pixel, RIGHT)
    assert list(user.label.pairs) == rest
    user.push(user.window.page.inspector.pairs.rows[0].remove)
    assert list(user.label.pairs) == rest[1:]


def test_a_pair_from_the_overlay_shows_the_loupe(user):
    user.press("K")
    start, view = centre_pixel(user), user.window.page.photo_view
    before = user.photo_pixels()
    user.click(start)
    QTest.mouseMove(view.viewport(), view.position_of(start + 20).toPoint())
    assert (np.abs(user.photo_pixels() - before).max(-1) > 12).sum() > 3000
    user.click(start + 20)
    residuals = pair_residuals(user.label.pairs, user.session.camera.camera, user.workspace.pose)
    assert np.allclose(residuals, -20, atol=3) and user.label.by_hand


def test_a_pose_is_placed_with_no_box(user):
    user.press("Del")
    user.press("G")
    user.click((300, 250))
    assert np.allclose(centre_pixel(user), (300, 250), atol=2) and user.label.mask is None
    placed = user.label
    user.press("V")
    user.click((300, 250))
    assert user.session.labels == [placed]
    assert (
        user.window.page.inspector.values["Dice"].text()
        == "–"
        != user.window.page.inspector.values["Translation"].text()
    )


@pytest.mark.parametrize("accept", [True, False])
def test_a_box_on_an_accepted_label_or_elsewhere_makes_another_copy(user, accept):
    if accept:
        user.press("Space")
    kept = user.label
    user.drag(*(kept.prompt.box.corners[[0, 2]] if accept else [(20, 20), (120, 120)]))
    assert user.session.labels == [kept, user.label] and user.label.by_hand


def test_accepting_during_a_snap_keeps_its_result(user):
    user.press("M")
    user.press("Right")
    user.press("Space")
    assert user.label.accepted and not user.label.fit
    user.wait(lambda: user.label.fit or user.message)
    assert user.label.accepted and user.label.dice > 0.95


def test_other_labels_and_symmetries_are_shown_and_a_click_selects_in_either_view(user):
    pose, mesh, shape = user.fitted.camera_from_object, user.session.mesh, user.workspace.loading.shape
    beside = Pose(pose.rotation, pose.translation * 2 + np.array([-3, -2.5, 0]) * shape.radius)
    other, before = Label(user.fitted.photo_id, mesh.id).with_pose(beside), user.photo_pixels()
    symmetric = replace(mesh, symmetries=Symmetries(axes=(Axis((0, 0, 1), (0, 0, 0)),)))
    user.session.project.apply(Edit("propose", put=[other, symmetric]))
    assert (np.abs(user.photo_pixels() - before).max(-1) > 40).sum() > 100
    red, green, blue = np.moveaxis(user.scene_pixels(), -1, 0)
    assert ((red > green + 30) & (blue > red + 10)).sum() > 20, "the symmetry's axis"
    assert user.window.page.inspector.values["Symmetry"].text() == "round about 1 axis"
    user.click(user.session.camera.camera.project(beside.apply(shape.centre)))
    assert user.label == other
    in_3d(user, user.window.page.scene_panel.view.stage().viewpoint.project(pose.apply(shape.centre)))
    assert user.label == user.fitted
