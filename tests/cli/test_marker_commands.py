import csv
import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import studio
from studio.cli.main import app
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
def studio_command(tmp_path, monkeypatch, capsys):
    """Runs a command line among a few files, and returns its standard output and error."""
    monkeypatch.chdir(tmp_path)
    for name, marker_id in (("left/a.png", 3), ("right/a.png", 41), ("=b.png", 7)):
        write_picture(Path(name), photo_of(marker_id))
    write_camera(Path("camera.json"), CAMERA)

    def studio_command(line):
        get_command(app).main(shlex.split(line), standalone_mode=False)
        return capsys.readouterr()

    return studio_command


def test_photos_give_poses_pictures_and_a_table(studio_command):
    line = f"{READ} left right/a.png =b.png {POSED} --overlay drawn --flattened flat --out found.csv --json"
    photos = json.loads(studio_command(line).out)["photos"]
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


def test_a_video_gives_frames_and_a_video(studio_command):
    write_video(Path("clip.avi"), [photo_of(3), np.zeros((240, 320, 3), np.uint8), photo_of(41)], 25)
    result = json.loads(studio_command(f"{READ} clip.avi --no-refine --overlay drawn.mp4 --json").out)
    assert [[each["id"] for each in found] for found in result["frames"]] == [[3], [], [41]]
    assert "camera_from_marker" not in result["frames"][0][0]
    assert result["frame_rate"] == frame_rate(Path("drawn.mp4")) == 25
    assert [np.ptp(frame, axis=2).max() > 60 for frame in read_frames(Path("drawn.mp4"))] == [True, False, True]


def test_the_text_tells_what_was_found_or_what_to_check(studio_command):
    assert "id 7 at 1" in studio_command(f"{READ} =b.png {POSED}").out
    write_picture(Path("blank.png"), np.full((240, 320, 3), 128, np.uint8))
    out, errors = studio_command(f"{READ} blank.png")
    assert out == "blank.png: 0 markers\n"
    assert "Check --dictionary" in errors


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
def test_a_mistake_is_named_and_changes_no_file(studio_command, line, message):
    write_picture(Path("tall.png"), np.rot90(photo_of(0)).copy())
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(studio.StudioError, match=message):
        studio_command(line)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_a_sheet_takes_ranges_of_ids(studio_command):
    out, _ = studio_command("marker-sheet --dictionary 4X4_50 --ids '0-2, 9' --side 4cm --out a.pdf --json")
    assert json.loads(out) == {"out": "a.pdf", "ids": [0, 1, 2, 9], "side": 0.04}


def test_the_readers_training_has_a_summary():
    assert "2.5%" in TrainingReport(1, 2, 0.3, {"warp_error": 0.025, "pattern": 0.1, "orientation": 0.2}).summary


def test_the_verbs_load_without_torch():
    verbs = "studio.find_markers_in, studio.print_markers, studio.make_marker_sample"
    subprocess.run(
        [sys.executable, "-c", f"import sys, studio; {verbs}; assert 'torch' not in sys.modules"], check=True
    )
