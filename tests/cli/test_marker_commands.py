import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import studio
from studio.formats.camera import write_camera
from studio.formats.photo import write_picture
from studio.formats.video import frame_rate, read_frames, write_video
from studio.geometry.bending import FACING
from studio.learning.report import TrainingReport
from studio.markers.drawing import marker_colour

CAMERA = studio.Camera.centred(400, 320, 240)
READ, POSED = "markers --dictionary 5x5_100", "--camera camera.json --side 50mm"


def photo_of(marker_id):
    """A marker 84 pixels wide in the middle, which at 50 mm is 238 mm away."""
    grey = np.full((240, 320), 230, np.uint8)
    grey[78:162, 118:202] = (
        (20 + 210 * studio.load_dictionary("5X5_100").pattern(marker_id)).repeat(12, 0).repeat(12, 1)
    )
    return np.dstack([grey] * 3)


@pytest.fixture
def run(command):
    for name, marker_id in (("left/a.png", 3), ("right/a.png", 41), ("=b.png", 7)):
        write_picture(Path(name), photo_of(marker_id))
    write_camera(Path("camera.json"), CAMERA)
    return command


def test_photos_give_poses_pictures_and_a_table(run):
    line = f"{READ} left right/a.png =b.png {POSED} --overlay drawn --flattened flat --out found.csv --json"
    photos = run(line)["photos"]
    assert {name: [each["id"] for each in found] for name, found in photos.items()} == {
        "left/a.png": [3], "right/a.png": [41], "=b.png": [7]
    }  # fmt: skip
    (marker,) = photos["=b.png"]
    pose = np.array(marker["camera_from_marker"])
    assert pose[:3, 3] == pytest.approx([0, 0, 0.238], abs=0.005)
    assert pose[:3, :3] == pytest.approx(FACING, abs=0.2)
    assert (
        np.abs(np.subtract(marker["corners"], [[117.5, 77.5], [201.5, 77.5], [201.5, 161.5], [117.5, 161.5]])).max() < 2
    )
    with Path("found.csv").open(encoding="utf-8-sig") as file:
        last = list(csv.DictReader(file))[-1]
    assert (last["photo"], last["frame"], last["id"]) == ("'=b.png", "2", "7")
    assert [float(last[name]) for name in ("r22", "tz", "u1")] == [pose[1, 1], pose[2, 3], marker["corners"][1][0]]
    assert {path.as_posix() for path in Path("flat").rglob("*.png")} == {
        "flat/left/a-id3.png", "flat/right/a-id41.png", "flat/=b-id7.png"
    }  # fmt: skip
    for name, marker_id in (("left", 3), ("right", 41)):
        assert (studio.load_photo(f"drawn/{name}/a.png").pixels == marker_colour(marker_id)).all(-1).sum() > 50


def test_a_video_gives_frames_and_a_video(run):
    write_video(Path("clip.avi"), [photo_of(3), np.zeros((240, 320, 3), np.uint8), photo_of(41)], 25)
    result = run(f"{READ} clip.avi --no-refine --overlay drawn.mp4 --json")
    assert [[each["id"] for each in found] for found in result["frames"]] == [[3], [], [41]]
    assert "camera_from_marker" not in result["frames"][0][0]
    assert result["frame_rate"] == frame_rate(Path("drawn.mp4")) == 25
    assert [np.ptp(frame, axis=2).max() > 60 for frame in read_frames(Path("drawn.mp4"))] == [True, False, True]


def test_the_text_tells_what_was_found_or_what_to_check(run):
    assert "id 7 at 1" in run(f"{READ} =b.png {POSED}")
    write_picture(Path("blank.png"), np.full((240, 320, 3), 128, np.uint8))
    assert run(f"{READ} blank.png") == "blank.png: 0 markers\n"
    assert "Check --dictionary" in run.errors


def test_the_json_has_the_second_pose_and_the_doubt():
    (marker,) = studio.find_markers(photo_of(7), "5X5_100", camera=CAMERA, side=0.05, refine=False)
    twin = marker.pose.camera_from_marker.inverse()
    pose = replace(marker.pose, twin=twin, covariance=np.diag([1, 1, 1, 1e-6, 4e-6, 4e-6]))
    result = studio.marker_json(replace(marker, pose=pose))
    assert (result["ambiguous"], result["alternative"]) == (True, twin.matrix.tolist())
    assert result["position_sigma"] == pytest.approx(0.003)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{READ} left --camera camera.json", "also need --side"),
        (f"{READ} left --side 0.05", "also need --camera"),
        (f"{READ} left --camera camera.json --side 50", "write 50mm"),
        (f"{READ} left --camera camera.json --side 0,05", "takes a length"),
        (f"{READ} left tall.png {POSED}", r"tall\.png.*quarter turn"),
        (f"{READ} left/a.png --overlay right/../left/a.png", "also uses that file"),
        (f"{READ} left right --overlay .", "also uses that file"),
        (f"{READ} left --flattened left", "the photos are there"),
        (f"{READ} left right --overlay drawn.png", "a folder, or a video"),
        (f"{READ} left/a.png --overlay drawn.pdf", "a picture such as"),
        (f"{READ} left --out camera.json", r"end in \.csv"),
        (f"{READ} left clip.mp4", "Give it alone"),
        (f"{READ} left missing.jpg", r"missing\.jpg"),
        ("markers left --dictionary 5X5", "no family of markers"),
        ("marker-sheet --dictionary 4X4_50 --ids 5-2 --side 5cm --out a.pdf", "rising ranges"),
        ("train --kind markers", "takes --out"),
        ("train --out networks", "Give the meshes"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(run, line, message):
    write_picture(Path("tall.png"), np.rot90(photo_of(0)).copy())
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(studio.StudioError, match=message):
        run(line)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_a_sheet_takes_ranges_of_ids(run):
    result = run("marker-sheet --dictionary 4X4_50 --ids '0-2, 9' --side 4cm --out a.pdf --json")
    assert result == {"out": "a.pdf", "ids": [0, 1, 2, 9], "side": 0.04}


def test_the_readers_training_has_a_summary():
    assert "2.5%" in TrainingReport(1, 2, 0.3, {"warp_error": 0.025, "pattern": 0.1, "orientation": 0.2}).summary
