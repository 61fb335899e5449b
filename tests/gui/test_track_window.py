"""The Track workspace, on a short video of two markers that drift to the right."""

import csv
import json
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from studio.formats.camera import write_camera
from studio.formats.photo import read_photo, write_picture
from studio.formats.video import VideoFrames, frame_times, read_frames, write_video
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.gui.state.settings import Settings
from studio.markers.dictionaries import standard_dictionary
from studio.markers.drawing import marker_colour

CAMERA, SIDE, SIDE_PX = Camera.centred(400, 320, 240), 0.04, 84
FRAMES, EMPTY = 5, 2
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def middle(marker_id, frame):
    return np.array([{3: 70, 8: 200}[marker_id] + 10 * frame, 120]) - 0.5


def picture(frame):
    grey = np.full((240, 320), 220, np.uint8)
    for marker_id in (3, 8) if frame != EMPTY else ():
        left, top = (middle(marker_id, frame) + 0.5 - SIDE_PX / 2).astype(int)
        cells = np.where(standard_dictionary("5X5_100").pattern(marker_id), 220, 30)
        grey[top : top + SIDE_PX, left : left + SIDE_PX] = cells.repeat(12, 0).repeat(12, 1)
    # As if the sheet were tilted about the row through the markers' middles.
    to_middle = np.array([[1, 0, -159.5], [0, 1, -119.5], [0, 0, 1]])
    tilt = np.linalg.inv(to_middle) @ [[1, 0, 0], [0, 0.9, 0], [0, 0.19**0.5 / 400, 1]] @ to_middle
    grey = cv2.warpPerspective(grey, tilt, (320, 240), borderValue=220)
    return np.dstack([cv2.GaussianBlur(grey, (0, 0), 0.8)] * 3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    write_video(folder / "clip.avi", map(picture, range(FRAMES)), 30)
    write_camera(folder / "camera.json", CAMERA)
    write_camera(folder / "square.json", Camera.centred(400, 300, 300))
    for number in (9, 10):
        write_picture(folder / "photos" / f"{number}.png", picture(number - 9))
    return folder


@pytest.fixture(scope="module")
def opened(start):
    driver = start()
    driver.press("Ctrl+4")
    return driver


@pytest.fixture
def app(opened, folder):
    """With the video read, and its first frame on show."""
    page = opened.window.page.desk
    if not (page.reel.player.count == FRAMES and page.markers.sweep.complete):
        opened.press("L")
        QTest.keyClicks(page.sought.side, "40\r")
        opened.drop(folder / "clip.avi", folder / "camera.json", on=page.frames)
        opened.wait(lambda: opened.message or (page.reel.player.count == FRAMES and page.markers.sweep.complete))
        assert not opened.message, opened.session.notice.details
    page.reel.player.go_to(0)
    opened.wait(lambda: page.reel.player.shown == 0)
    return opened


def test_video_frames_come_in_any_order(tmp_path):
    path = tmp_path / "noise.mp4"
    write_video(path, np.random.default_rng(0).integers(0, 255, (70, 32, 32, 3), np.uint8), 29.97)
    frames, video = list(read_frames(path)), VideoFrames(path, frame_times(path))
    for index in (69, 0, 0, 41, 40, 13, 1, 68):
        assert np.array_equal(video.read(index), frames[index])


def test_selection_is_shared_and_follows_the_footage(app):
    page = app.window.page.desk
    markers, player = page.markers, page.reel.player
    assert markers.counts() == {frame: 0 if frame == EMPTY else 2 for frame in range(FRAMES)}
    app.click(middle(8, 0))
    assert (markers.selected.id, page.marker_list.list.currentIndex().row()) == (8, 1)
    assert markers.selected.pose.camera_from_marker.translation[2] == pytest.approx(400 * SIDE / SIDE_PX, rel=0.03)
    assert (np.abs(app.photo_pixels() - marker_colour(8)).max(-1) < 12).sum() > 200
    place = page.scene_panel.to_screen(markers.found[0].pose.camera_from_marker.translation)
    QTest.mouseClick(page.scene_panel.canvas, LEFT, PLAIN, QPoint(*place.astype(int).tolist()))
    assert markers.selected.id == 3
    for key in ("S", "D", "Shift+D"):
        app.press(key)
    app.wait(lambda: player.shown == EMPTY + 1)
    assert markers.selected.corners.mean(0) == pytest.approx(middle(8, EMPTY + 1), abs=3)
    QTest.mouseClick(page.timeline.scrubber, LEFT)
    app.wait(lambda: player.shown == EMPTY and "No marker of 5X5_100" in page.marker_list.note.text())
    app.press("Space")
    app.wait(lambda: player.shown == FRAMES - 1 and not player.playing)
    assert not {"torch", "moderngl"} & set(sys.modules)


def test_an_ambiguous_pose_is_said_to_be(app):
    page = app.window.page.desk
    results, before = page.markers.sweep.results, page.markers.reading
    marker = before.markers[0]
    turn = Pose.from_rotation(cv2.Rodrigues(np.array([np.radians(20), 0, 0]))[0])
    pose = replace(marker.pose, twin=marker.pose.camera_from_marker @ turn)
    results[0] = replace(before, markers=(replace(marker, pose=pose),))
    app.window.refresh()
    results[0] = before
    assert "ambiguous" in page.inspector.verdict.text()
    assert "20° away" in page.inspector.advice.text()


def test_exports_and_printing(app, folder, tmp_path):
    def export(keys, name):
        app.press(keys)
        if app.window.question:
            app.push(app.window.question.use_button)
        app.choose_file(tmp_path / name)
        app.wait(lambda: f"Wrote {tmp_path / name}" in app.message)
        return tmp_path / name

    rows = csv.DictReader(export("Ctrl+E", "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["frame"], row["id"]) for row in rows if row["tz"]] == [(a, b) for a in "0134" for b in "38"]
    assert list(map(len, json.loads(export("Ctrl+Shift+E", "a.json").read_text())["frames"])) == [2, 2, 0, 2, 2]
    assert np.ptp(read_photo(export("Ctrl+B", "a.png")).pixels, axis=2).max() > 100
    assert len(list(read_frames(export("Ctrl+Shift+B", "a.mp4")))) == FRAMES
    assert export("Ctrl+P", "a.pdf").read_bytes().startswith(b"%PDF")
    remembered = Settings.load()
    assert (remembered.marker_side, remembered.footage_camera) == (SIDE, str((folder / "camera.json").resolve()))


def test_stopping_and_a_camera_that_does_not_fit(app, folder):
    page, sweep = app.window.page.desk, app.window.page.desk.markers.sweep
    app.press("D")
    app.window.page.open_files([folder / "square.json"])
    app.window.refresh()
    app.window.cancel()
    app.press("Ctrl+E")
    assert "Only 0 of 5" in app.message
    app.press("F5")
    app.wait(lambda: sweep.complete and page.markers.reading)
    assert next(iter(sweep.results)) == 1
    assert [(marker.id, marker.pose) for marker in page.markers.found] == [(3, None), (8, None)]
    assert "another aspect ratio" in page.camera.note.text()


def test_a_folder_and_a_file_that_is_no_video(opened, folder):
    page = opened.window.page.desk
    opened.drop(folder / "photos", on=page.frames)
    opened.wait(lambda: page.reel.player.count == 2 and page.markers.sweep.complete)
    (folder / "broken.mp4").write_text("no video")
    opened.drop(folder / "broken.mp4", on=page.frames)
    opened.wait(lambda: "broken.mp4" in opened.message)
    assert page.reel.player.footage.names == ("9.png", "10.png")
