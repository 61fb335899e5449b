"""Labelling a dataset in the real window, with mask files in place of the segmenter."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.formats import bop, bop_truth
from studio.formats.camera import read_camera
from studio.geometry.pose import Pose, rotation_angle
from studio.gui.dialogs.table import TableDialog
from studio.operations import projects
from studio.pose.result import Fit
from studio.project.project import Edit
from studio.project.records import Label

NAMES = "engine", "brick"


@pytest.fixture(scope="module")
def opened(start, tmp_path_factory):
    return start(HF_HUB_OFFLINE=1, HF_HUB_CACHE=tmp_path_factory.mktemp("hub"))


@pytest.fixture
def files(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "files")


@pytest.fixture
def truth(rendered):
    matrices = json.loads((rendered / "truth.json").read_text())
    return {key: Pose.from_matrix(np.array(matrix)) for key, matrix in matrices.items()}


@pytest.fixture
def user(opened, files, truth):
    """With true poses proposed in the first three photos. The later the photo, the lower their confidence."""
    with projects.create_project(files / "work.studio") as project:
        meshes = [projects.add_mesh(project, files / f"{name}.glb") for name in NAMES]
        photos = projects.add_photos(project, sorted((files / "photos").iterdir()))
        projects.set_camera(project, [photo.id for photo in photos], *read_camera(files / "camera.json", 640, 480))
        labels = [
            Label(photo.id, mesh.id).with_fit(
                Fit(truth[f"{index}-{mesh.name}"], 0.9 - 0.22 * index - 0.01 * rank, 1, 0), ()
            )
            for index, photo in enumerate(photos[:3])
            for rank, mesh in enumerate(meshes)
        ]
        projects.store_proposals(project, labels, "propose")
    opened.drop(files / "work.studio")
    yield opened
    if opened.window.question:
        opened.window.question.reject()
    assert "unexpected" not in opened.message


def select(user, name):
    while user.session.mesh.name != name:
        user.press("S")


def place(user):
    return user.session.photo.path.name, user.session.mesh.name


def choose(user, combo, text):
    combo.showPopup()
    view = combo.view()
    view.setCurrentIndex(view.model().index(combo.findText(text), 0))
    QTest.keyClick(view, Qt.Key.Key_Return)
    user.pump()


def click_row(user, view, row):
    QTest.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(view.model().index(row, 0)).center()
    )
    user.pump()


def cells(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[item.text(column) for column in range(table.columnCount())] for item in items]


def export(user, out):
    user.press("Ctrl+Shift+E")
    dialog = user.window.question
    dialog.folder.setText(str(out))
    user.push(dialog.export_button)
    return dialog


def test_the_whole_job_from_a_new_project_to_exported_poses(opened, files, truth, tmp_path):
    user, session = opened, opened.session
    user.press("Ctrl+N")
    user.drop(*(files / f"{name}.glb" for name in NAMES), files / "photos", files / "camera.json")
    user.settle()
    assert session.title == "photos"
    user.press("Ctrl+S")
    user.choose_file(files / "work.studio")
    for index in range(2):
        for name in NAMES:
            select(user, name)
            user.press("Ctrl+L")
            user.choose_file(files / "masks" / f"{index}-{name}.png")
            user.settle()
            user.press("Space")
            assert user.label.accepted
        user.press("Q")
    user.press("I")
    assert [photo.status for photo in session.photos] == ["complete", "complete", "skipped", "open"]
    assert user.window.page.photos.counts.text() == "2 of 4 complete · 1 skipped"

    click_row(user, user.window.page.photos.list, 0)
    select(user, "engine")
    fitted = user.label
    user.press("M")
    user.press("Right")
    user.settle()
    assert user.label.camera_from_object.translation[0] > fitted.camera_from_object.translation[0]
    assert session.photo.status == "open"
    user.press("Ctrl+Z")
    assert user.label == fitted and session.photo.status == "complete"
    user.press("Down")
    user.settle()
    corrected = user.label.camera_from_object
    assert corrected.translation[1] > fitted.camera_from_object.translation[1]
    user.press("Q")
    user.press("M")

    user.press("Ctrl+N")
    user.press("Ctrl+O")
    user.choose_file(files / "work.studio")
    export(user, tmp_path / "bop")
    user.settle()
    assert user.message.startswith("Exported 4 poses in 2 photos")
    exported = bop_truth.read_truths(tmp_path / "bop", "test")
    assert sorted(exported) == [(1, 0), (1, 1)]
    for (_, index), entries in exported.items():
        poses = {NAMES[entry.object_id - 1]: entry.camera_from_object for entry in entries}
        for name in NAMES:
            assert np.linalg.norm(poses[name].translation - truth[f"{index}-{name}"].translation) < 0.01
        assert np.degrees(rotation_angle(poses["engine"].rotation, truth[f"{index}-engine"].rotation)) < 3
    assert np.allclose(exported[1, 0][0].camera_from_object.matrix, corrected.matrix, atol=1e-7)


def test_space_goes_through_a_photos_proposals_and_undo_shows_what_it_took_back(user):
    user.press("Space")
    assert place(user) == ("0.png", "brick") and [label.accepted for label in user.session.labels] == [True, False]
    user.press("Q")
    assert place(user)[0] == "1.png" and user.session.photos[0].status == "complete"
    user.press("Ctrl+Z")
    assert place(user)[0] == "0.png" and not user.label.accepted
    user.press("I")
    user.press("A")
    user.press("O")
    assert user.session.photo.status == "open"


def test_completing_a_photo_names_the_doubtful_poses_that_it_accepted(user):
    for _ in range(2):
        user.press("Q")
        assert not user.message
    assert "doubtful" in user.workspace.hint and "alternative" not in user.workspace.hint
    user.press("Q")
    assert user.message == "Completing 2.png accepted 2 doubtful poses: brick, engine."


def test_a_zoomed_view_goes_to_the_object_under_review_and_leaves_it_for_an_unlabelled_photo(user):
    view = user.window.page.photo_view

    def in_sight(point):
        return view.viewport().rect().contains(view.position_of(point).toPoint())

    user.settle()
    select(user, "brick")
    user.settle()
    user.press("Z")
    zoom = view.pixel
    view._view.translateBy(x=2000)
    user.press("J")
    user.press("Shift+J")
    assert in_sight(user.session.camera.camera.project(user.workspace.pose.translation[None])[0])
    assert view.pixel == pytest.approx(zoom) and not (in_sight((0, 0)) and in_sight((639, 479)))
    user.press("D")
    assert in_sight((0, 0)) and in_sight((639, 479))


def test_an_edit_decodes_no_label_of_another_photo(user):
    user.press("Space")
    assert {row.owner for row in user.session.document.labels._decoded} == {user.session.photo.id}


def test_filters_narrow_the_list_and_the_keys_stay_within_them(user):
    photos = user.window.page.photos
    user.wait(lambda: user.workspace.loading.icons.value(user.session.photos[3].path) is not None)
    user.wait(lambda: user.workspace.loading.next_is_ready)
    choose(user, photos.kind, "Doubtful")
    assert photos.list.model().rowCount() == 1 and place(user)[0] == "2.png"
    choose(user, photos.kind, "All")
    choose(user, photos.object, "brick")
    user.press("D")
    assert photos.list.model().rowCount() == 3 and place(user)[0] == "2.png"
    user.press("Ctrl+F")
    QTest.keyClicks(photos.name, "1.P")
    QTest.keyClick(photos.name, Qt.Key.Key_Return)
    user.press("A")
    assert place(user)[0] == "1.png" and not photos.name.hasFocus()
    user.press("Ctrl+Shift+F")
    assert photos.list.model().rowCount() == 4 and not photos.name.text()


def test_the_worst_proposals_come_first_and_viewpoints_are_counted(user):
    user.press("J")
    assert place(user) == ("2.png", "brick")
    user.press("J")
    assert place(user) == ("2.png", "engine")
    user.press("Space")
    queue = user.window.page.queue.list
    user.wait(lambda: queue.model().rowCount() == 5)
    click_row(user, queue, 2)
    assert place(user) == ("1.png", "engine")
    user.wait(lambda: user.window.page.viewpoints.note.text() == "1% covered · 1 accepted · engine")
    user.press("Shift+J")
    assert user.window.page.convergence.isVisible()


def test_an_export_asks_before_it_overwrites_and_can_be_imported_and_scored(user, truth, tmp_path):
    dialog = export(user, tmp_path / "bop")
    assert dialog.isVisible() and dialog.left_out.text() == "4 open photos, 6 proposed poses"
    dialog.reject()
    user.press("Q")
    export(user, tmp_path / "bop")
    user.settle()
    user.press("Q")
    dialog = export(user, tmp_path / "bop")
    assert dialog.export_button.text() == "Replace" and not user.workspace.tasks.running
    user.push(dialog.export_button)
    user.settle()
    user.press("Ctrl+Alt+I")
    user.choose_file(tmp_path / "bop")
    user.choose_file(tmp_path / "imported.studio")
    user.settle()
    assert (
        user.window.windowTitle().startswith("imported") and user.window.page.photos.counts.text() == "2 of 2 complete"
    )
    user.press("Ctrl+C")
    assert json.loads(QApplication.clipboard().text())["camera_from_object"] == user.workspace.pose.matrix.tolist()

    bop.write_results(tmp_path / "results.csv", [bop.Result(1, 0, 1, 1.0, truth["0-engine"], 0.1)])
    user.press("Ctrl+Alt+R")
    user.choose_file(tmp_path / "results.csv")
    user.choose_file(tmp_path / "bop")
    user.settle()
    dialog = user.window.findChild(TableDialog)
    expected = [["All", "4", "3", "25.0"], ["1", "2", "1", "50.0"], ["2", "2", "2", "0.0"]]
    assert [row[:4] for row in cells(dialog.table)] == expected
    dialog.close()


def test_a_merge_lists_conflicts_and_theirs_can_be_taken(user, files):
    user.press("Ctrl+S")
    user.choose_file(files / "ours.studio")
    ours = user.label
    user.press("Space")
    with projects.open_project(files / "work.studio") as copy:
        pose = ours.camera_from_object
        theirs = replace(ours.with_pose(Pose(pose.rotation, pose.translation + 0.02)), accepted=True)
        copy.apply(Edit("move", put=[theirs]))
        projects.set_photo_status(copy, [user.session.photos[1].id], "complete")
    user.press("D")
    user.press("Ctrl+Alt+M")
    user.choose_file(files / "work.studio")
    user.settle()
    dialog = user.window.page.conflicts
    assert user.session.photos[1].status == "complete" and place(user) == ("0.png", "engine")
    assert [row[0] for row in cells(dialog.table)] == ["Yours"]
    user.push(dialog.take_button)
    assert user.label == theirs and cells(dialog.table)[0][0] == "Theirs"
    user.press("Ctrl+Z")
    assert user.label.camera_from_object == pose and dialog.take_button.isEnabled()


def test_a_video_is_added_and_an_object_is_followed_through_it(user, files, truth):
    session = user.session
    user.drop(files / "clip.avi", files / "camera.json")
    user.push(user.window.question.add_button)
    user.settle()
    assert len(session.photos) == 8 and session.photo.path.is_relative_to(files) and session.camera
    select(user, "engine")
    user.press("Ctrl+P")
    user.settle()
    assert "accept a pose" in user.message
    seed = Label(session.photo.id, session.mesh.id, camera_from_object=truth["0-engine"], accepted=True)
    session.project.apply(Edit("label", put=[seed]))
    user.press("Ctrl+Shift+P")
    user.push(user.window.status.task.button)
    user.settle()
    assert len(session.document.labels) == 7
    user.press("Ctrl+Shift+P")
    user.settle()
    assert user.message.startswith("Proposed 3 poses")
    for _ in range(3):
        user.press("D")
    assert np.linalg.norm(user.label.camera_from_object.translation - truth["3-engine"].translation) < 0.01
    user.press("Ctrl+Z")
    assert len(session.document.labels) == 7


def test_symmetries_are_found_outside_the_history_and_can_be_edited(user):
    session = user.session
    user.settle()
    select(user, "brick")
    assert len(session.mesh.symmetries.discrete) == 3 and session.project.undoable.title == "propose"
    user.press("Ctrl+Alt+S")
    dialog = user.window.question
    assert sorted(row[:2] for row in cells(dialog.table)) == [["2-fold, every 180°", f"the {a} axis"] for a in "xyz"]
    user.push(dialog.remove_button)
    user.push(dialog.remove_button)
    assert not cells(dialog.table)
    user.push(dialog.detect_button)
    user.settle()
    dialog.direction[0].setValue(0.3)
    dialog.order.setValue(5)
    user.push(dialog.add_button)
    assert dialog.problem.isVisible() and len(cells(dialog.table)) == 3
    dialog.direction[0].setValue(0)
    user.push(dialog.continuous)
    user.push(dialog.add_button)
    user.push(dialog.save_button)
    assert [axis.direction for axis in session.mesh.symmetries.axes] == [(0, 0, 1)]
    user.press("Ctrl+Z")
    assert len(session.mesh.symmetries.discrete) == 3


def test_moved_files_are_marked_and_relinked(user, files, tmp_path):
    user.press("Ctrl+N")
    for name in ("photos", "brick.glb"):
        shutil.move(files / name, tmp_path / name)
    user.drop(files / "work.studio")
    user.settle()
    assert "cannot be found" in user.message
    user.press("Ctrl+Alt+F")
    assert [row[0] for row in cells(user.window.question.table)] == ["Missing"] * 5
    user.push(user.window.question.search_button)
    user.choose_file(tmp_path)
    user.settle()
    assert user.message == "Found 5 files." and not user.workspace.links.broken()
    user.wait(lambda: user.workspace.loading.picture and user.workspace.loading.shape_of(user.session.meshes[1].id))


def test_a_changed_mesh_is_noticed_and_the_user_decides(user, files):
    user.press("Q")
    user.press("Ctrl+N")
    shutil.copy(files / "engine.glb", files / "brick.glb")
    user.drop(files / "work.studio")
    user.settle()
    assert "brick.glb has changed" in user.message and user.session.photos[0].status == "complete"
    user.press("Ctrl+Alt+F")
    user.push(user.window.question.adopt_button)
    user.settle()
    assert user.session.photos[0].status == "open" and not user.workspace.links.broken()


def test_a_project_in_use_or_of_a_newer_format_leaves_the_open_one_alone(user, files):
    project = user.session.project
    with projects.create_project(files / "busy.studio"):
        user.drop(files / "busy.studio")
        assert "open in another window" in user.message
    with closing(sqlite3.connect(files / "busy.studio")) as database:
        database.execute("PRAGMA user_version = 99")
    user.drop(files / "busy.studio")
    assert "newer" in user.message
    user.drop(files / "work.studio")
    user.press("Space")
    assert user.session.project is project and user.session.labels[0].accepted


def test_a_killed_worker_is_replaced(user):
    user.settle()
    user.press("R")
    process, _ = user.workspace.worker._child
    psutil.Process(process.pid).kill()
    user.settle()
    assert "worker process stopped" in user.message
    user.press("R")
    user.settle()
    assert not user.message and user.label.dice < 1
