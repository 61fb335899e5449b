"""Turned cameras, deep and profiled colour, rotated and damaged videos, and names that look like formulas."""

import csv
import json
import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

import studio
from studio import Camera, StudioError
from studio.formats.camera import read_camera, write_camera
from studio.formats.photo import read_photo
from studio.formats.sheet import cell_text, read_sheet
from studio.formats.video import frame_times, read_frames, write_video

SENSOR = Camera(210, 190, 150.5, 131, 320, 240, (0.1, -0.05, 0.03, -0.02, 0.01))


def save_turned(path, pixels, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(pixels).save(path, exif=exif)
    return path


def spot(frame):
    """The ray through the brightest pixel."""
    row, column = np.unravel_index(frame.pixels.sum(2).argmax(), frame.pixels.shape[:2])
    return frame.camera.rays(np.array([column, row], float))[:2]


@pytest.mark.parametrize(("orientation", "signs"), [(5, (1, 1)), (6, (-1, 1)), (7, (-1, -1)), (8, (1, -1))])
def test_a_camera_for_the_stored_pixels_is_turned_with_the_photo(tmp_path, orientation, signs):
    pixels = np.zeros((240, 320, 3), np.uint8)
    pixels[30, 280] = 255
    write_camera(tmp_path / "lens.json", SENSOR)
    (frame,) = studio.open_frames(save_turned(tmp_path / "a.png", pixels, orientation), tmp_path / "lens.json")
    assert spot(frame) == pytest.approx(SENSOR.rays(np.array([280.0, 30]))[1::-1] * signs, abs=1e-6)
    half, source = read_camera(tmp_path / "lens.json", 120, 160, orientation)
    assert half == frame.camera.resized(120, 160)
    assert source == "lens.json, turned upright as the photo is, scaled from 320×240"


def test_a_turn_that_is_not_certain_is_said_or_refused(tmp_path):
    write_camera(path := tmp_path / "lens.json", SENSOR)
    with pytest.raises(StudioError, match="does not say which way"):
        read_camera(path, 240, 320)
    camera, source = read_camera(path, 320, 240, 3)
    assert camera == SENSOR and "taken to be for the upright photo" in source
    path.write_text('{"fx": 200, "fy": 200, "cx": 161, "cy": 118}')
    assert read_camera(path, 240, 320, 6)[0] == Camera(200, 200, 121, 161, 240, 320)
    path.write_text('{"fx": 200, "fy": 200, "cx": 140, "cy": 140}')
    with pytest.raises(StudioError, match="may be for 240×320 or for 320×240"):
        read_camera(path, 240, 320, 6)


def test_a_bad_camera_file_is_not_blamed_on_the_photo(tmp_path):
    (tmp_path / "lens.json").write_text("{}")
    with pytest.raises(StudioError, match=r"^Cannot read .*lens\.json"):
        studio.open_frames(save_turned(tmp_path / "a.png", np.zeros((4, 4), np.uint8), 1), tmp_path / "lens.json")


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_colour_is_scaled_by_the_bits_it_uses(tmp_path, suffix, bits):
    pixels = np.random.default_rng(0).integers(0, 256, (12, 16, 3))
    deep = np.rint(pixels[..., ::-1] / 255 * (2**bits - 1)).astype(np.uint16)
    cv2.imencode(suffix, deep)[1].tofile(path := tmp_path / f"deep{suffix}")
    assert np.abs(read_photo(path).pixels - pixels).max() <= 1


def test_a_colour_profile_is_applied_unless_it_is_unreadable(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    for profile, colour in ((swapped, (30, 90, 200)), (srgb, (200, 90, 30)), (b"junk", (200, 90, 30))):
        Image.new("RGB", (4, 4), (200, 90, 30)).save(tmp_path / "a.png", icc_profile=profile)
        assert read_photo(tmp_path / "a.png").pixels[0, 0] == pytest.approx(colour, abs=1)


def test_a_video_and_its_camera_honour_its_rotation(tmp_path):
    pixels = np.zeros((240, 320, 3), np.uint8)
    cv2.circle(pixels, (280, 30), 3, (255, 255, 255), -1)
    write_video(path := tmp_path / "旅 клип.MOV", [pixels] * 2, 10)
    content, one = path.read_bytes(), 1 << 16
    start = content.index(struct.pack(">5i", one, 0, 0, 0, one), content.index(b"tkhd"))
    path.write_bytes(content[:start] + struct.pack(">5i", 0, one, 0, -one, 0) + content[start + 20 :])
    write_camera(tmp_path / "lens.json", SENSOR)
    frame = next(iter(studio.open_frames(path, tmp_path / "lens.json")))
    assert frame.pixels.shape == (320, 240, 3)
    assert spot(frame) == pytest.approx(SENSOR.rays(np.array([280.0, 30]))[1::-1] * (-1, 1), abs=0.03)


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_a_damaged_video_is_refused_in_our_own_words(tmp_path, capfd, suffix):
    picture = cv2.resize(np.random.default_rng(0).integers(0, 255, (20, 30, 3), np.uint8), (160, 120))
    write_video(path := tmp_path / f"clip{suffix}", (np.roll(picture, 2 * step, 1) for step in range(60)), 25)
    assert len(frame_times(path)) == 60
    content = path.read_bytes()
    half, sixth = len(content) // 2, len(content) // 6
    for spoilt in (content[:half], content[:-sixth], content[:half] + bytes(sixth) + content[half + sixth :]):
        path.write_bytes(spoilt)
        for read in (frame_times, read_frames):
            with pytest.raises(StudioError, match=r"clip.*(damaged|cut off)"):
                list(read(path))
    assert not capfd.readouterr().err


def test_names_that_look_like_formulas_stay_text_and_come_back(tmp_path):
    names = ["=1+1", "+x", "-1", "@home", "'=kept", "'tis", "a=b"]
    with (tmp_path / "names.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["name", "x"], *([cell_text(name), 1] for name in names)])
    assert not any(cell_text(name).startswith(tuple("=+-@")) for name in names)
    assert [row.texts["name"] for row in read_sheet(tmp_path / "names.csv", ["x"], ["name"]).rows] == names


def test_a_command_says_that_it_scaled_the_camera(tmp_path):
    write_camera(tmp_path / "lens.json", SENSOR)
    save_turned(tmp_path / "a.png", np.zeros((120, 160), np.uint8), 1)
    command = [sys.executable, "-m", "studio", "add", "a.studio", "a.png", "--camera", "lens.json", "--json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    (note,) = json.loads(run.stdout)["camera_notes"]
    assert "scaled from 320×240" in note and note in run.stderr
