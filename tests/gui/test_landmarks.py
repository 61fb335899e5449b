"""Landmarks, phones and the detector, in the real window."""

import importlib
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pypdfium2
import pytest

from studio.coverage.summary import percent
from studio.geometry.pose import Pose
from studio.gui.dialogs.links import LinksDialog
from studio.gui.venue.state.grips import Role, grips_of
from studio.operations.maps import load_map, save_map
from studio.operations.standing import facing

MAKE = """
import sys, numpy, studio
from pathlib import Path
from studio.formats.mesh import write_mesh
from studio.geometry.cuboid import cuboid
from studio.operations.sample import make_visitor_photo
studio.make_sample(sys.argv[1])
write_mesh(Path(sys.argv[1], "crate.glb"), cuboid((0.5, 0.3, 0.4)))
numpy.save(sys.argv[1] + "/visitor.npy", make_visitor_photo(sys.argv[1] + "/visitor.jpg").translation)
sys.path.append(sys.argv[2])
from exact_map import exact_map
from studio.operations.maps import save_map
save_map(Path(sys.argv[1], "carton.map"), exact_map().moved(studio.Pose.from_rotation(numpy.eye(3)), 8))
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    subprocess.run([sys.executable, "-c", MAKE, folder, Path(__file__).parents[1]], check=True)
    return folder


@pytest.fixture(scope="module")
def window(start, tmp_path_factory):
    driver = start(HF_HOME=tmp_path_factory.mktemp("hub"), HF_HUB_OFFLINE=1)
    return importlib.import_module("venue_driver").Planner(driver)


@pytest.fixture
def planner(window):
    window.press("Ctrl+3")
    window.press("Ctrl+Shift+O")
    window.settle()
    window.press("6")
    window.settle()
    return window


def reach(planner):
    planner.settle()
    return planner.covering.picture.value.reach


def knob(planner, role):
    grips = grips_of(planner.scheme.landmark, planner.page.plan.eye(), 0)
    return [grip for grip in grips if grip.role is role][-1].pixel


def test_landmarks_are_placed_moved_signed_and_judged(planner, files):
    scheme, page, driver = planner.scheme, planner.page, planner.driver
    gallery, _, shop = reach(planner).zones
    assert gallery.share > 0.05
    assert shop.share == 0
    assert "phone" in page.results.definition.text()
    planner.click((4.6, 2.9))
    planner.settle()
    assert "located to ±" in page.probe.lines[2].text()

    planner.click((4, 3.5))
    plinth = scheme.landmark.foot[2]
    planner.drag((4, 3.5), (6, 3.5), (4.1, 3.5))
    assert scheme.landmark.foot == pytest.approx((4.1, 3.5, plinth), abs=0.04)
    planner.drag((4.1, 3.5), (5, 2), (6, 1.5))
    assert scheme.landmark.foot == pytest.approx((6, 1.5, 0), abs=0.04)
    planner.drag_pixels(knob(planner, Role.TURN), planner.pixel((6, 3)))
    assert np.degrees(facing(scheme.landmark.venue_from_object)) == pytest.approx(90, abs=3)
    for _ in range(3):
        planner.press("Ctrl+Z")

    planner.press("A")
    planner.click((6, 1.5))
    assert [each.name for each in scheme.landmarks] == ["Toy engine", "engine"]
    assert reach(planner).whole.ambiguous_share > 0.05
    assert "has a twin" in page.results.notes.text()
    planner.press("Del")

    planner.press("Shift+A")
    driver.choose_file(files / "crate.glb")
    planner.settle()
    planner.click((11, 2.2, 0), view=page.scene)
    assert scheme.landmark.corners[:, 2].max() - scheme.landmark.foot[2] == pytest.approx(0.3)
    assert page.inspector.landmark.detector.text() == "No detector"
    planner.type(page.inspector.landmark.fields["x"], "11.5")
    planner.press("S")
    planner.click((2, 2))
    planner.drag_pixels(knob(planner, Role.TARGET), planner.pixel((1, 3)))
    planner.press("Ctrl+Return")
    dialog = driver.window.question
    assert dialog.signs[0].text.text() == "Gallery"
    dialog.signs[0].text.setText("<b>Exit</b>")
    dialog.up.choose("z")
    planner.accept()
    assert scheme.landmark.corners[:, 2].max() - scheme.landmark.foot[2] == pytest.approx(0.4)
    assert scheme.landmark.foot[0] == pytest.approx(11.5)
    (sign,) = driver.session.document.landmarks[scheme.landmark.id].landmark.signs
    assert (sign.text, sign.towards[:2]) == ("<b>Exit</b>", pytest.approx((1, 3), abs=0.1))
    planner.press("Shift+V")
    planner.settle()
    planner.press("O")
    assert "train a detector for crate" in driver.message
    planner.press("Ctrl+1")
    planner.press("Ctrl+Shift+Del")
    assert "went with it: crate" in driver.message
    assert len(scheme.landmarks) == 1


def test_a_photo_is_located_and_phones_are_served(planner, files):
    driver, serving = planner.driver, planner.driver.workspace.serving
    planner.press("Ctrl+U")
    dialog = driver.window.question
    assert dialog.local.isChecked()
    dialog.port.setText("0")
    driver.push(dialog.use_button)
    driver.wait(lambda: dialog.address.text() or dialog.problem.text())
    assert serving.address.url.startswith("http://127.0.0.1:")
    with build_opener(ProxyHandler({})).open(serving.address.url + "api/venue") as answer:
        assert "Toy engine" in answer.read().decode()
    port = int(serving.address.url.split(":")[2].strip("/"))
    dialog.reject()

    planner.press("O")
    driver.choose_file(files / "visitor.jpg")
    planner.settle()
    phone, _ = planner.page.desk.landmarking.located
    assert phone.venue_from_camera.translation == pytest.approx(np.load(files / "visitor.npy"), abs=0.1)
    assert serving.job
    planner.press("Ctrl+N")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_all_objects_are_found_and_the_users_labels_stay(window, files):
    driver, session = window.driver, window.driver.session
    window.press("Ctrl+1")
    window.press("Ctrl+N")
    (files / "other.png").write_bytes((files / "engine.png").read_bytes())
    driver.drop(files / "crate.glb", files / "engine.png", files / "other.png", files / "camera.json")
    window.settle()
    window.press("F6")
    assert session.notice.remedy == "train_detector"
    window.press("Ctrl+Shift+T")
    dialog = driver.window.question
    dialog.backgrounds.text.setText(str(files / "nowhere"))
    driver.push(dialog.use_button)
    assert "There is no folder" in dialog.problem.text()
    dialog.reject()

    driver.drop(files / "engine.glb")
    window.settle()
    window.press("Shift+F6")
    window.settle()
    assert "Proposed 2 poses in 2 photos" in driver.message
    assert "lack of a detector: crate" in driver.message
    window.press("Ctrl+Z")
    assert not session.document.labels
    window.press("Ctrl+Y")
    window.press("Space")
    accepted = session.label
    window.press("F6")
    window.settle()
    assert accepted.accepted
    assert session.labels == [accepted]
    assert "Left out 1" in driver.message


def test_a_marker_is_mounted_moved_and_never_added_twice(planner):
    scheme, driver = planner.scheme, planner.driver
    before = reach(planner).whole.share
    planner.press("Alt+A")
    driver.window.question.marker.id.setText("7")
    driver.window.question.marker.side.setText("300")
    planner.accept()
    planner.click((12, 5))
    planner.settle()
    assert (scheme.landmark.name, scheme.landmark.marker.side) == ("Marker 7", 0.3)
    assert reach(planner).whole.share > before
    planner.drag((12, 5), (12.5, 5), (13, 5))
    planner.type(planner.page.inspector.landmark.fields["turn"], "90")
    assert scheme.landmark.venue_from_object.matrix[:3, 2] == pytest.approx([1, 0, 0])
    assert scheme.landmark.venue_from_object.translation == pytest.approx([13, 5, 1.5], abs=0.06)

    planner.press("Ctrl+D")
    assert "already the landmark Marker 7" in driver.message
    planner.press("Ctrl+Return")
    driver.window.question.marker.id.setText("9")
    planner.accept()
    assert [each.marker.id for each in scheme.landmarks if each.marker] == [9]
    planner.press("Ctrl+Z")
    assert scheme.landmark.marker.id == 7


def test_a_marker_goes_onto_the_wall_and_into_the_report(planner, tmp_path):
    before = reach(planner).whole.share
    planner.press("Alt+A")
    planner.accept()
    planner.click((-0.1, 5))
    assert reach(planner).whole.share > before
    pose = planner.scheme.landmark.venue_from_object
    assert pose.rotation[:, 2] == pytest.approx([1, 0, 0], abs=1e-6)

    share = percent(reach(planner).whole.share)
    planner.page.desk.write_report(tmp_path / "a.pdf")
    planner.driver.wait(lambda: "Wrote" in planner.driver.message)
    with closing(pypdfium2.PdfDocument(tmp_path / "a.pdf")) as document:
        text = " ".join(" ".join(page.get_textpage().get_text_bounded() for page in document).split())
    assert f"on {share} of the floor" in text
    assert "Marker 0 of 5X5_100, 150 mm {:z.2f} {:.2f} 1.50 0°".format(*pose.translation[:2]) in text

    planner.press("Ctrl+N")
    planner.settle()
    assert planner.covering.display.metric == "density"


def test_a_scanned_object_is_stood_and_its_changed_map_adopted(planner, files):
    scheme, driver, landmarking = planner.scheme, planner.driver, planner.page.desk.landmarking
    before = reach(planner).whole.share
    planner.press("Alt+Shift+A")
    driver.choose_file(files / "carton.map")
    planner.settle()
    planner.click((12, 5))
    assert scheme.landmark.foot == pytest.approx([12, 5, 0], abs=0.06)
    assert planner.page.inspector.landmark.detector.text() == "Needs no training"
    assert reach(planner).whole.share > before
    planner.press("Ctrl+Return")
    driver.window.question.name.setText("Carton")
    planner.accept()
    assert (scheme.landmark.name, scheme.landmark.scanned.name) == ("Carton", "carton")

    save_map(files / "carton.map", load_map(files / "carton.map").moved(Pose.from_rotation(np.eye(3)), 2))
    driver.workspace.links.check_again()
    planner.settle()
    dialog = LinksDialog(driver.window, driver.workspace.links)
    driver.window.ask(dialog)
    driver.push(dialog.adopt_button)
    planner.settle()
    assert not driver.workspace.links.broken()
    assert landmarking.shapes[-1][1].extent[0] == pytest.approx(16 * 0.12, rel=0.1)
