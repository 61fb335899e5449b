import json
from pathlib import Path

import numpy as np
import pytest

from studio.coverage.aiming import aimed, angles
from studio.coverage.camera_list import placed_fields, read_cameras, write_cameras
from studio.coverage.layout import PlacedCamera
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError

LENS = Camera(900, 910, 950, 530, 1920, 1080, (0.1, 0, 0, 0.01), fisheye=True)
GATE = PlacedCamera("Tor 門", LENS, aimed([665_187.1234, 5_648_349.5678, 3], 1, 0.4), 30, True, "a photo")
HEADER = "name,x,y,z,pan,tilt,resolution,fov\n"


def test_a_list_comes_back_as_it_was_written(tmp_path: Path) -> None:
    write_cameras(tmp_path / "a.json", [GATE])
    (read,) = read_cameras(tmp_path / "a.json")
    assert (read.name, read.camera, read.range, read.fixed, read.source) == (GATE.name, LENS, 30, True, "a photo")
    np.testing.assert_allclose(read.venue_from_camera.matrix, GATE.venue_from_camera.matrix, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"venue_from_camera": np.diag([2, 2, 2, 1]).tolist()}, "scales"),
        ({"venue_from_camera": np.diag([1, 1, -1, 1]).tolist()}, "mirrors"),
        ({"venue_from_camera": GATE.venue_from_camera.matrix.T.tolist()}, "transposed"),
        ({"venue_from_camera": [[1, 0], [0, 1]]}, "four rows"),
        ({"fx": float("nan")}, "fx"),
        ({"width": 0}, "above zero"),
        ({"range": -1}, "range"),
    ],
)
def test_a_bad_camera_is_named(tmp_path: Path, change: dict, cause: str) -> None:
    (tmp_path / "a.json").write_text(json.dumps([placed_fields(GATE) | change]))
    with pytest.raises(StudioError, match=f"a.json: camera 'Tor 門'.*{cause}"):
        read_cameras(tmp_path / "a.json")


def test_a_spreadsheet_gives_datasheet_cameras_above_the_floor(tmp_path: Path) -> None:
    (path := tmp_path / "a.csv").write_text(
        "Hall 3\nCamera;X;Y;Height (cm);Pan (°);Tilt;Resolution;Field of view;Range (ft);Fixed\n"
        "Gate;1,5;2;250;90;30;1920 × 1080;90;100;yes\nBar;3;4;300;0;0;640x480;60;;\n",
        "utf-8",
    )
    gate, bar = read_cameras(path, lambda x, y: -x)
    np.testing.assert_allclose(gate.venue_from_camera.translation, [1.5, 2, 1])
    np.testing.assert_allclose(np.degrees(angles(gate.venue_from_camera)), [90, 30, 0], atol=1e-9)
    assert (gate.camera.fx, gate.range, gate.fixed) == (pytest.approx(960), pytest.approx(30.48), True)
    assert (bar.name, bar.camera.height, bar.range, bar.fixed) == ("Bar", 480, None, False)
    with pytest.raises(StudioError, match="no floor"):
        read_cameras(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "a,0,0,3,0,0,4 MP,90", "'a' on line 2: its resolution is '4 MP'"),
        (HEADER + "a,0,0,3,0,0,640x480,400", "'a' on line 2: a field of view"),
        (HEADER + "a,0,0,3,0,0,640x480,90\n" * 2, "2 cameras are named 'a'"),
        ("name,x,y,pan,tilt,width,height,fov\na,0,0,0,0,640,480,90", "neither a z nor a mounting height"),
    ],
)
def test_a_doubtful_row_is_refused(tmp_path: Path, text: str, cause: str) -> None:
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(StudioError, match=cause):
        read_cameras(tmp_path / "a.csv", lambda x, y: 0)
