import numpy as np
import pytest

from studio import Camera, StudioError, open_frames
from studio.formats.photo import write_picture
from studio.formats.video import write_video


def plain(red, width=64, height=48):
    return np.full((height, width, 3), (red, 40, 200), np.uint8)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.avi", "100%d.MKV"])
def test_a_written_video_gives_its_frames_back(tmp_path, name):
    write_video(tmp_path / name, (plain(red, 63, 47) for red in (20, 120, 220)), 12.5)
    frames = open_frames(tmp_path / name, 100.0)
    assert (frames.count, frames.rate) == (3, 12.5)
    assert np.abs(np.array([each.pixels for each in frames], int) - [plain(red) for red in (20, 120, 220)]).max() < 9
    assert {frame.camera for frame in frames} == {Camera.centred(100, 64, 48)}


@pytest.mark.parametrize(
    ("name", "widths", "message"),
    [("clip.mp4", (64, 32), "frame 1 is 32×48"), ("clip.mp4", (), "no frames"), ("clip.webm", (64,), "must end in")],
)
def test_a_video_that_fails_leaves_no_file(tmp_path, name, widths, message):
    with pytest.raises(StudioError, match=message):
        write_video(tmp_path / name, (plain(0, width) for width in widths), 10)
    assert not list(tmp_path.iterdir())


def test_photos_come_in_natural_order_and_namesakes_stay_apart(tmp_path):
    for red, name in enumerate(["left/f9.png", "left/F10.png", "left/f100.png", "right/f9.png"]):
        write_picture(tmp_path / name, plain(red))
    frames = open_frames([tmp_path / "left", tmp_path / "right/f9.png", tmp_path / "right/../left/F10.png"])
    assert {frame.name: frame.pixels[0, 0, 0] for frame in frames} == {
        "left/f9.png": 0, "F10.png": 1, "f100.png": 2, "right/f9.png": 3
    }  # fmt: skip
    assert list(frames.photos) == ["left/f9.png", "F10.png", "f100.png", "right/f9.png"]
