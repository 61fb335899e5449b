"""Objects in the Track workspace, on a few frames of the sample's carton."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from studio.formats.video import read_frames
from studio.scanning.files import read_map

FRAMES = 7
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("carton")
    subprocess.run([sys.executable, Path(__file__).with_name("scanned_carton.py"), folder], check=True)
    return folder


@pytest.fixture(scope="module")
def app(start, folder):
    """With the carton tracked, and the first frame on show."""
    app = start(HF_HUB_OFFLINE=1)
    app.press("Ctrl+4")
    page = app.window.page
    app.drop(*(folder / name for name in ("carton-scan.mp4", "camera.json", "carton.map")), on=page.desk.frames)
    app.desk, app.objects = page.desk, page.desk.objects
    app.wait(lambda: app.message or (app.objects.selected and app.objects.player.picture))
    app.press("F5")
    app.wait(lambda: app.message or app.objects.run.complete)
    assert not app.message, app.session.notice.details
    app.settle()
    app.objects.player.go_to(0)
    app.wait(lambda: app.objects.player.shown == 0)
    return app


def export(app, keys, path):
    app.press(keys)
    app.choose_file(path)
    app.wait(lambda: f"Wrote {path}" in app.message)
    return path


def test_an_unscaled_object_is_drawn_and_exported_as_such(app, tmp_path):
    assert app.objects.counts() == dict.fromkeys(range(FRAMES), 1)
    colour = QColor(app.objects.colour_of("carton")).getRgb()[:3]
    assert (np.abs(app.photo_pixels() - colour).max(-1) < 4).sum() > 300
    assert "Unscaled" in app.desk.inspector.verdict.text()
    assert "UNSCALED" in export(app, "Ctrl+Shift+E", tmp_path / "path.txt").read_text()
    assert len(list(read_frames(export(app, "Ctrl+Shift+B", tmp_path / "overlay.mp4")))) == FRAMES
    app.press("G")
    assert "real size" in app.message
    assert not {"torch", "moderngl", "pycolmap"} & set(sys.modules)


def test_two_picked_points_give_size_and_origin_to_the_map_and_its_poses(app, folder, tmp_path):
    objects, before = app.objects, app.objects.tracked
    app.press("P")
    app.click(before.pixels[before.pixels[:, 0].argmin()])
    place = app.desk.scene_panel.to_screen(before.points[before.pixels[:, 0].argmax()])
    QTest.mouseClick(app.desk.scene_panel.canvas, LEFT, PLAIN, QPoint(*place.astype(int).tolist()))
    for keys in ("L", "Shift+L"):
        card = objects.selected
        app.press(keys)
        if keys == "L":
            app.window.question.length.setText("100")
        app.push(app.window.question.use_button)
        app.wait(lambda card=card: objects.run.cards["carton"] is not card)
    first, second = read_map(app.home / "maps" / "carton.map").points[list(objects.picks)]
    assert (np.linalg.norm(first), np.linalg.norm(second)) == pytest.approx((0, 0.1), abs=1e-9)
    assert not read_map(folder / "carton.map").scaled
    rows = list(csv.DictReader(export(app, "Ctrl+E", tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["scaled"] for row in rows] == ["1"] * FRAMES
    origin = objects.sighting.camera.project(np.array([float(rows[0][key]) for key in ("tx", "ty", "tz")]))
    assert origin == pytest.approx(before.pixels[before.pixels[:, 0].argmin()], abs=3)


def test_renaming_ticking_and_removing_lose_nothing(app, folder):
    shelf = app.objects.shelf
    for typed, name in (("../tea", "carton"), ("tea", "tea")):
        app.press("R")
        QTest.keyClicks(app.desk.inspector.name, f"{typed}\r")
        assert shelf.names == [name]
    assert app.objects.tracked.name == "tea"
    rows = app.desk.map_list.list
    app.pump()
    QTest.mouseClick(rows.viewport(), LEFT, PLAIN, QPoint(14, rows.visualRect(rows.currentIndex()).center().y()))
    app.press("F5")
    assert "Tick the maps" in app.message
    app.press("Del")
    assert not shelf.names and not app.objects.sighting.found
    assert len(read_map(app.home / "maps" / "removed" / "tea.map").points) > 100
    (folder / "broken.map").write_text("no map")
    app.drop(folder / "broken.map", on=app.desk.frames)
    app.wait(lambda: "broken.map" in app.message)
    assert not shelf.names


def test_a_scan_starts_in_the_frame_where_its_box_was_dragged(app):
    scanner, player = app.objects.scanner, app.objects.player
    player.go_to(5)
    app.press("O")
    app.press("N")
    assert (scanner.part, player.index) == (range(6), 0)
    app.press("D")
    app.wait(lambda: player.shown == 1)
    app.drag((150, 120), (300, 200), (450, 360))
    assert scanner.part == range(1, 6)
    assert scanner.box == pytest.approx((150, 120, 300, 240), abs=2)
    app.press("Esc")
    assert scanner.box is None
