import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from studio.formats.camera import read_any_camera, read_camera, write_camera
from studio.geometry.camera import Camera
from studio.runtime.errors import StudioError

CAMERA = Camera(600.5, 601.25, 322.0, 238.5, 640, 480, (0.1, -0.2, 1e-05, 0.002, 0.3))
BOP = {"fx": 600.5, "fy": 601.25, "cx": 322, "cy": 238.5, "width": 640, "height": 480}
ROS = """image_width: 640
image_height: 480
camera_name: fisheye_room
camera_matrix: {rows: 3, cols: 3, data: [600.5, 0, 322, 0, 601.25, 238.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0.1, -0.2, 1e-05, 0.002, 0.3]}
"""
FISHEYE = replace(CAMERA, distortion=(0.1, -0.02, 0.003, 0.004), fisheye=True)
KALIBR = """cam0:
  camera_model: pinhole
  intrinsics: [600.5, 601.25, 322, 238.5]
  distortion_model: equidistant
  distortion_coeffs: [0.1, -0.02, 0.003, 0.004]
  resolution: [640, 480]
"""
NERF = {"fl_x": 600.5, "fl_y": 601.25, "cx": 322.5, "cy": 239, "w": 640.0, "h": 480.0}


def read(folder, content, size=(640, 480)):
    path = folder / ("camera.yaml" if isinstance(content, str) else "camera.json")
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return read_camera(path, *size)


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
@pytest.mark.parametrize("names", [("camera_matrix", "distortion_coefficients"), ("cameraMatrix", "distCoeffs"), "KD"])
def test_files_that_opencv_writes(tmp_path, suffix, names):
    path = tmp_path / f"camera.{suffix}"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("image_Width", 640)
    storage.write("image_Height", 480)
    storage.write("fisheye_model", 0)
    storage.write(names[0], CAMERA.matrix)
    storage.write(names[1], np.array([CAMERA.distortion]))
    storage.release()
    assert read_camera(path, 640, 480) == (CAMERA, path.name)


@pytest.mark.parametrize(
    "content",
    [
        ROS,
        "\ufeff%YAML:1.0\r\n" + ROS.replace("\n", "\r\n"),
        BOP | dict(zip(("k1", "k2", "p1", "p2", "k3"), CAMERA.distortion, strict=True)),
        {"mtx": CAMERA.matrix.tolist(), "dist": [CAMERA.distortion], "image_size": [640, 480]},
    ],
)
def test_other_spellings(tmp_path, content):
    assert read(tmp_path, content)[0] == CAMERA


@pytest.mark.parametrize("camera", [CAMERA, replace(CAMERA, distortion=()), FISHEYE])
def test_round_trip(tmp_path, camera):
    write_camera(tmp_path / "camera.json", camera)
    assert read_camera(tmp_path / "camera.json", 640, 480)[0] == camera
    assert BOP.items() <= json.loads((tmp_path / "camera.json").read_text()).items()


@pytest.mark.parametrize("size", [(1280, 960), (333, 250)])
def test_another_scale_is_adapted_and_said(tmp_path, size):
    assert read(tmp_path, ROS, size) == (CAMERA.resized(*size), "camera.yaml, scaled from 640×480")


@pytest.mark.parametrize(
    ("size", "cause"), [((480, 640), "rotated"), ((960, 1280), "rotated"), ((1280, 720), "aspect")]
)
def test_another_shape_is_refused(tmp_path, size, cause):
    with pytest.raises(StudioError, match=f"640×480.*{cause}"):
        read(tmp_path, ROS, size)


def test_a_file_without_a_size_serves_only_photos_that_it_can_fit(tmp_path):
    content = {"K": CAMERA.matrix.tolist(), "D": CAMERA.distortion}
    assert read(tmp_path, content) == (CAMERA, "camera.json, which gives no image size")
    with pytest.raises(StudioError, match="no image size"):
        read(tmp_path, content, (1280, 960))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ROS.replace("plumb_bob", "equidistant"), "fisheye lens has four"),
        (KALIBR.replace("pinhole", "omni"), "omni"),
        (KALIBR.replace("pinhole", "ds"), "'ds'"),
        (BOP | {"model": "THIN_PRISM_FISHEYE"}, "THIN_PRISM_FISHEYE"),
        (BOP | {"fisheye": True, "p1": 0.1}, "other terms"),
        (NERF | {"k4": 0.1}, "eighth power"),
        (ROS.replace("plumb_bob", "division"), "division"),
        (BOP | {"fx": "600,5"}, "fx has '600,5'"),
        (BOP | {"fx": -1}, "above zero"),
        (BOP | {"height": None}, "width and a height"),
        ({"K": CAMERA.matrix.T.tolist()}, "not of the form"),
        ([], "neither"),
        ("a: 1\n\tb: 2", "YAML at line 2"),
    ],
)
def test_messages_name_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(StudioError, match=rf"camera\..*{cause}"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        KALIBR,
        BOP | {"fisheye_model": 1, "D": FISHEYE.distortion},
        {"camera_model": "OPENCV_FISHEYE", "frames": [NERF | {"k1": 0.1, "k2": -0.02, "k3": 0.003, "k4": 0.004}] * 2},
    ],
)
def test_fisheye_files(tmp_path, content):
    camera, source = read(tmp_path, content)
    assert camera == FISHEYE
    assert "first" not in source


def test_the_first_of_several_cameras_is_taken_and_said(tmp_path):
    both = KALIBR.replace("equidistant", "radtan") + KALIBR.replace("cam0", "cam1")
    assert read(tmp_path, both) == (replace(FISHEYE, fisheye=False), "camera.yaml, the first of its 2 cameras")


def test_colmap_cameras(tmp_path):
    (tmp_path / "cameras.txt").write_text("# A list\n7 RADIAL 640 480 500 320 240 0.1 0.2\n")
    assert read_any_camera(tmp_path) == Camera(500, 500, 319.5, 239.5, 640, 480, (0.1, 0.2, 0, 0, 0))
    (tmp_path / "cameras.txt").write_text("7 FOV 640 480 500 500 320 240 0.9\n")
    with pytest.raises(StudioError, match=r"line 1.*'FOV'"):
        read_any_camera(tmp_path / "cameras.txt")


def test_a_plain_camera_is_written_with_no_other_keys(tmp_path):
    write_camera(tmp_path / "camera.json", CAMERA)
    assert list(json.loads((tmp_path / "camera.json").read_text())) == [*BOP, "distortion"]
