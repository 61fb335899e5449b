"""The window on a computer that is offline and has no weights."""

import json
import shutil
import sys

import numpy as np
import psutil
import pytest
import trimesh
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from studio.formats.mask import read_mask
from studio.gui import theme
from studio.operations.projects import read_document


@pytest.fixture(scope="module")
def opened(start, tmp_path_factory):
    user = start(HF_HUB_OFFLINE=1, HF_HUB_CACHE=tmp_path_factory.mktemp("hub"))
    user.push(user.window.page.photo_panel.welcome.sample_button)
    user.wait(lambda: user.workspace.loading.rendered or user.message)
    user.settle()
    assert not user.message
    user.first_history = user.workspace.labelling.history(user.label)
    user.sample = shutil.copy(user.session.project.path, user.home / "unnamed" / "kept.studio")
    return user


@pytest.fixture
def user(opened, request):
    """On a fresh copy of the fitted sample."""
    opened.drop(shutil.copy(opened.sample, opened.sample.with_stem(request.node.originalname)))
    opened.press("V")
    opened.settle()
    return opened


def count(pixels, colour):
    wanted = [int(colour[at : at + 2], 16) for at in (1, 3, 5)]
    return int((np.abs(pixels - wanted).max(-1) < 40).sum())


def differing(first, second):
    return int((np.abs(first - second).max(-1) > 12).sum())


def test_the_sample_is_fitted_and_shown(user):
    assert user.label.dice > 0.95 and user.window.page.inspector.verdict.text().startswith("Good fit")
    assert "camera.json" in user.window.page.inspector.source.text()
    assert user.first_history and not {"torch", "transformers", "moderngl"} & set(sys.modules)
    scene = user.scene_pixels()
    red, green, blue = np.moveaxis(scene, -1, 0)
    assert ((green > red + 40) & (green > blue + 20)).sum() > 200, "the engine's boiler"
    assert ((red > green + 20) & (green > blue + 20)).sum() > 500, "the table in the photo on the frustum"
    assert count(scene, theme.ACCENT) > 50, "the voxel"
    assert user.window.minimumSizeHint().width() <= 1366 and user.window.minimumSizeHint().height() <= 700


@pytest.mark.parametrize("key", ["1", "2", "3", "4", "Tab", "Z"])
def test_each_layer_and_the_zoom_change_the_photo_view(user, key):
    before = user.photo_pixels()
    user.press(key)
    assert differing(user.photo_pixels(), before) > 200
    user.press("F" if key == "Z" else key)
    assert differing(user.photo_pixels(), before) == 0


def test_the_voxel_follows_its_size_and_the_pose_is_copied_and_exported(user, tmp_path):
    before, address = user.scene_pixels(), user.window.page.scene_panel.address.text()
    user.press("-")
    assert user.window.page.scene_panel.address.text() != address and differing(user.scene_pixels(), before) > 200
    user.press("Ctrl+C")
    copied = json.loads(QApplication.clipboard().text())
    position = np.linalg.inv(copied["camera_from_object"])[:3, 3]
    assert copied["voxel"] == np.floor(position / 0.05).tolist()
    user.press("Ctrl+E")
    user.choose_file(tmp_path / "pose.json")
    assert json.loads((tmp_path / "pose.json").read_text()) == copied
    user.press("=")


def test_runners_up_are_one_key_away_and_shown_as_doubtful(user):
    best = user.label
    user.press("Shift+N")
    assert user.label.fit == best.candidates[-1]
    assert user.window.page.inspector.verdict.text().startswith("Doubtful")
    user.press("N")
    assert user.label.fit == best.fit


def test_a_box_says_that_it_is_offline_and_the_manual_tools_work(user, tmp_path):
    user.drag((100, 100), (300, 300))
    user.settle()
    assert "offline" in user.message and user.label.mask is None
    user.press("P")
    for corner in ((200, 200), (600, 200), (600, 500), (200, 500)):
        user.click(corner)
    user.press("Return")
    assert user.mask.sum() == pytest.approx(400 * 300, rel=0.03)
    user.press("B")
    user.drag((700, 100), (800, 100))
    user.press("E")
    user.drag((300, 300), (400, 300))
    drawn = user.mask
    assert drawn[100, 750] and not drawn[300, 350] and drawn[400, 350]
    user.press("Esc")
    user.press("Ctrl+Shift+L")
    user.choose_file(tmp_path / "mask.png")
    user.settle()
    assert np.array_equal(read_mask(tmp_path / "mask.png", *drawn.shape[::-1]), drawn)
    user.press("Ctrl+L")
    user.choose_file(user.home / "sample" / "mask.png")
    user.settle()
    assert user.label.dice > 0.95


def test_a_mask_is_never_saved_over_a_photo(user):
    photo, before = user.session.photo.path, user.session.photo.path.read_bytes()
    with user.session.reporting():
        user.workspace.save_mask(photo)
    user.settle()
    assert "Choose another name" in user.message and photo.read_bytes() == before


def test_a_cancelled_or_outdated_fit_is_not_applied(user):
    fitted, (x, y) = user.label, user.label.mask.box.centre
    user.press("E")
    for key in ("Esc", "Ctrl+Z"):
        user.drag((x, y), (x + 30, y))
        assert user.window.status.job.button.isVisible()
        user.press(key)
        user.settle()
        if key == "Esc":
            assert user.label.fit is None
            user.press("Ctrl+Z")
        assert user.label == fitted


def test_the_pose_moves_live_and_one_undo_takes_back_the_whole_gesture(user):
    fitted, (x, y) = user.label, user.label.mask.box.centre
    user.press("E")
    user.drag((x, y), (x + 30, y))
    user.wait(lambda: user.workspace.labelling.live_step(user.label) or user.label.fit)
    assert user.label.fit is None and count(user.photo_pixels(), user.session.mesh.colour) > 300
    user.settle()
    assert user.label.fit and len(user.window.page.convergence.dice.curves[0].getData()[0]) > 1
    user.press("Ctrl+Z")
    assert user.label == fitted
    user.press("Ctrl+Shift+Z")
    assert user.label.fit and user.label.mask != fitted.mask


def test_a_photo_with_no_camera_is_calibrated_from_the_object_until_one_is_typed(user, tmp_path):
    user.drop(shutil.copy(user.session.photo.path, tmp_path / "<b>other.png"), on=user.window.page.photo_view)
    user.settle()
    user.press("Ctrl+L")
    user.choose_file(user.home / "sample" / "mask.png")
    user.settle()
    true_focal = json.loads((user.home / "sample" / "camera.json").read_text())["fx"]
    measured = user.session.camera
    assert measured.camera.fx == pytest.approx(true_focal, rel=0.1) and user.label.dice > 0.9
    assert measured.calibration.source in user.window.page.inspector.source.text()
    user.press("Ctrl+K")
    dialog = user.window.question
    for field in dialog.fields.values():
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
    marked_up = [label for label in user.window.findChildren(QLabel) if "<b>" in label.text()]
    assert marked_up and all(label.textFormat() == Qt.TextFormat.PlainText for label in marked_up)
    user.push(dialog.use_button)
    assert "focal length" in dialog.problem.text()
    QTest.keyClicks(dialog.fields["fx"], str(true_focal))
    user.push(dialog.use_button)
    user.press("F5")
    user.settle()
    assert "typed in" in user.window.page.inspector.source.text() and user.label.dice > 0.95
    other = user.session.photo
    user.press("A" if user.session.photos[0] != other else "D")
    assert user.session.photo != other


def test_a_mesh_with_no_unit_asks_and_presumes_nothing(user, tmp_path):
    trimesh.creation.box([40, 20, 10]).export(tmp_path / "block.stl")
    user.drop(tmp_path / "block.stl", on=user.window.page.scene_panel)
    user.wait(lambda: user.window.question)
    dialog = user.window.question
    assert not any(choice.isChecked() for choice in dialog.choices.values()) and not dialog.add_button.isEnabled()
    assert {"4 × 2 × 1 cm", "40 × 20 × 10 m"} <= {label.text() for label in dialog.findChildren(QLabel)}
    user.push(dialog.choices["cm"])
    user.push(dialog.add_button)
    user.wait(lambda: user.session.mesh.name == "block")
    assert user.window.page.inspector.values["Size"].text() == "400.0 × 200.0 × 100.0 mm"
    assert differing(user.scene_pixels(), user.scene_pixels()[0, 0]) > 5000


def test_meshes_added_together_are_offered_the_unit_of_the_one_before(user, tmp_path):
    paths = [tmp_path / "short.stl", tmp_path / "long.stl"]
    for length, path in enumerate(paths, 3):
        trimesh.creation.box([length, 2, 1]).export(path)
    user.drop(*paths, on=user.window.page.scene_panel)
    user.wait(lambda: user.window.question)
    assert not user.window.question.add_button.isEnabled()
    user.push(user.window.question.choices["in"])
    user.push(user.window.question.add_button)
    user.wait(lambda: user.window.question)
    QTest.keyClick(user.window.question.focusWidget(), Qt.Key.Key_Return)
    user.settle()
    assert (user.session.mesh.name, user.session.mesh.unit) == ("long", "in")


@pytest.mark.parametrize("name", ["broken.ply", "broken.jpg", "broken.json", "broken.studio", "broken.docx"])
def test_an_unreadable_file_is_named_and_changes_nothing(user, tmp_path, name):
    (tmp_path / name).write_text("nonsense")
    before = user.session.document
    user.drop(tmp_path / name, on=user.window.page.convergence)
    user.settle()
    assert name in user.message and "unexpected" not in user.message
    assert user.session.document is before


def test_a_missing_photo_is_named(user, tmp_path):
    Image.new("RGB", (64, 48)).save(tmp_path / "gone.png")
    user.drop(tmp_path)
    user.settle()
    (tmp_path / "gone.png").unlink()
    QApplication.instance().applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    user.settle()
    assert "gone.png" in user.message


def test_save_as_moves_an_unnamed_project_and_keeps_its_history(user, tmp_path):
    unnamed, label = user.session.project.path, user.label
    user.press("Del")
    user.press("Ctrl+S")
    user.choose_file(tmp_path / "named")
    assert not unnamed.exists() and user.window.windowTitle().startswith("named")
    user.press("Ctrl+Z")
    assert list(read_document(tmp_path / "named.studio").labels.values()) == [label]
    user.press("Ctrl+N")
    assert user.window.page.photo_panel.welcome.isVisible()
    user.push(user.window.page.photo_panel.welcome.recent[0])
    assert user.label == label


def test_training_starts_by_itself_and_stops(user):
    before = set(psutil.Process().children())
    user.press("Ctrl+T")
    user.wait(lambda: any(job.fraction is not None for job in user.workspace.trainer.jobs))
    (trainer,) = set(psutil.Process().children()) - before
    user.press("R")
    assert "Paused" in user.window.page.training.status.text()
    user.press("Ctrl+T")
    assert user.window.page.training.status.text() == "Training stopped"
    user.wait(lambda: not trainer.is_running())
    assert not user.message
