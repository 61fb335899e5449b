"""Every kind of file that is not a mesh: whole, cut off, damaged and too large."""

import json
import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
import torch

import studio
from studio import Camera, PointPair, Pose, StudioError
from studio.coverage.camera_list import read_cameras, write_cameras
from studio.formats import bop
from studio.formats.camera import read_any_camera, write_camera
from studio.formats.cloud import read_cloud, write_cloud
from studio.formats.pairs import read_pairs, write_pairs
from studio.formats.photo import read_photo, write_picture
from studio.formats.video import write_video
from studio.learning.weights import read_weights, write_weights
from studio.operations.inspection_text import inspection_text

LENS = Camera(50, 51, 31.5, 23.5, 64, 48, (0.1, 0, 0, 0, 0))
PICTURES = ("JPG", "png", "tif", "webp", "bmp")
WHOLE = {
    **{f"a.{suffix}": {"kind": "photo", "size": [64, 48], "focal_px": None} for suffix in PICTURES},
    **{f"a.{suffix}": {"kind": "video", "size": [64, 48], "frames": 9} for suffix in ("MP4", "avi", "mkv")},
    "lens.JSON": {"kind": "camera", "K": LENS.matrix.tolist(), "distortion": list(LENS.distortion)},
    "cloud.PLY": {"kind": "cloud", "points": 2, "bounds": [[0, 1, 2], [3, 4, 5]], "unit": None},
    "list.json": {"kind": "camera list", "names": ["=Gate"]},
    "boxes.json": {"kind": "detections", "object_ids": [3]},
    "a.studio": {"kind": "project", "photos": 1, "labels": 0},
    "a.safetensors": {"kind": "network", "network": "pose", "steps": 7},
}
"""The files that declare their length."""
LINES = {
    "model/cameras.txt": {"kind": "camera", "size": [64, 48], "cameras": 2},
    "bare.yml": {"kind": "camera", "size": None},
    "cloud.txt": {"kind": "cloud", "points": 2},
    "pairs.csv": {"kind": "point pairs", "pairs": 1},
    "results.csv": {"kind": "results", "rows": 1},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files") / "мои 文件"
    pixels = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    for name, facts in WHOLE.items():
        if facts["kind"] == "photo":
            write_picture(folder / name, pixels)
        elif facts["kind"] == "video":
            write_video(folder / name, [pixels] * 9, 10)
    write_camera(folder / "lens.JSON", LENS)
    write_cloud(folder / "cloud.PLY", np.arange(6.0).reshape(2, 3))
    write_cameras(folder / "list.json", [studio.PlacedCamera("=Gate", LENS, Pose.from_matrix(np.eye(4)))])
    studio.add_files(folder / "a.studio", folder / "a.png")
    write_weights(folder / "a.safetensors", {"w": torch.ones(500)}, {"kind": "pose", "steps": "7"})
    write_pairs(folder / "pairs.csv", [PointPair((1, 2, 3), (4, 5))])
    bop.write_results(folder / "results.csv", [bop.Result(1, 2, 3, 1, Pose.from_matrix(np.eye(4)), 1)])
    (folder / "model").mkdir()
    for name, text in {
        "boxes.json": '[{"scene_id": 1, "image_id": 2, "category_id": 3, "bbox": [1, 2, 3, 4]}]',
        "model/cameras.txt": "1 PINHOLE 64 48 50 50 32 24\n2 PINHOLE 64 48 60 60 32 24\n",
        "bare.yml": "K: [50, 0, 32, 0, 50, 24, 0, 0, 1]\n",
        "cloud.txt": "1 2 3\n4 5 6\n",
    }.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(("name", "expected"), (WHOLE | LINES | {"model": {"kind": "camera"}}).items())
def test_each_kind_is_told_by_its_content(folder, name, expected):
    facts = json.loads(json.dumps(studio.inspect_file(folder / name), allow_nan=False))
    assert {key: facts[key] for key in expected} == expected
    assert len(inspection_text(folder / name, facts).splitlines()) > 1


@pytest.mark.parametrize("name", WHOLE | LINES)
def test_a_spoilt_file_gives_our_error_or_an_answer_and_never_a_traceback(folder, tmp_path, name):
    content, path, random = (folder / name).read_bytes(), tmp_path / (folder / name).name, np.random.default_rng(1)
    for length in (0, *random.integers(1, len(content) * 0.9, 6)):
        path.write_bytes(content[:length])
        with pytest.raises(StudioError, match=path.name) if name in WHOLE or not length else suppress(StudioError):
            studio.inspect_file(path)
    for _ in range(12):
        spoilt = np.frombuffer(content, np.uint8).copy()
        spoilt[(len(content) * random.random(4) ** 3).astype(int)] = random.integers(0, 256, 4)
        path.write_bytes(spoilt.tobytes())
        with suppress(StudioError):
            json.dumps(studio.inspect_file(path), allow_nan=False)


def test_one_changed_weight_is_noticed(folder, tmp_path):
    content = (folder / "a.safetensors").read_bytes()
    (tmp_path / "a.safetensors").write_bytes(content[:-9] + b"\x01" + content[-8:])
    with pytest.raises(StudioError, match="damaged"):
        read_weights(tmp_path / "a.safetensors")


@pytest.mark.parametrize(
    ("name", "megabytes"), [("lens.JSON", 100), ("pairs.csv", 20), ("list.json", 20), ("results.csv", 200)]
)
def test_a_table_past_its_limit_is_refused_unread(folder, tmp_path, name, megabytes):
    with (tmp_path / name).open("wb") as file:
        file.write((folder / name).read_bytes() + b"\n" * 200)
        file.truncate(megabytes * 10**6 + 1)
    with pytest.raises(StudioError, match=f"larger than {megabytes} MB"):
        studio.inspect_file(tmp_path / name)


def test_photos_and_clouds_are_judged_by_their_headers(folder, tmp_path):
    content = (folder / "a.png").read_bytes()
    for size, cause in (((12_000, 9000), "damaged"), ((15_000, 12_000), "178 million")):
        header = b"IHDR" + struct.pack(">II", *size) + content[24:29]
        (tmp_path / "a.png").write_bytes(content[:12] + header + zlib.crc32(header).to_bytes(4) + content[33:99])
        with pytest.raises(StudioError, match=cause):
            studio.inspect_file(tmp_path / "a.png")
    for count, cause in ((b"100000000", "cut off"), (b"200000001", "limit is 200,000,000")):
        (tmp_path / "a.ply").write_bytes((folder / "cloud.PLY").read_bytes().replace(b"vertex 2", b"vertex " + count))
        with pytest.raises(StudioError, match=cause):
            studio.inspect_file(tmp_path / "a.ply")


@pytest.mark.parametrize("seed", range(8))
def test_what_is_written_is_read_back(tmp_path, seed):
    random = np.random.default_rng(seed)
    pixels = random.integers(0, 256, (*random.integers(1, 40, 2), 3), np.uint8)
    for suffix in ("png", "tif", "bmp"):
        write_picture(tmp_path / f"a.{suffix}", pixels)
        assert np.array_equal(read_photo(tmp_path / f"a.{suffix}").pixels, pixels)
    terms = tuple(random.normal(0, 0.01, 4 if seed % 2 else 8).tolist())
    camera = Camera(*random.uniform(100, 900, 4).tolist(), 640, 480, terms, fisheye=bool(seed % 2))
    write_camera(tmp_path / "a.json", camera)
    assert read_any_camera(tmp_path / "a.json") == camera
    pose = studio.aimed(random.normal(0, 100, 3), *random.uniform(-1, 1, 3))
    write_cameras(tmp_path / "b.json", [studio.PlacedCamera("=é", camera, pose, 12.5, True)])
    (placed,) = read_cameras(tmp_path / "b.json")
    assert (placed.name, placed.camera, placed.range, placed.fixed) == ("=é", camera, 12.5, True)
    assert placed.venue_from_camera.matrix == pytest.approx(pose.matrix)
    bop.write_results(tmp_path / "a.csv", [bop.Result(seed, 10**seed, 3, score := random.random(), pose, -1)])
    (result,) = bop.read_results(tmp_path / "a.csv")
    assert (result.scene_id, result.image_id, result.score) == (seed, 10**seed, score)
    assert result.camera_from_object.matrix == pytest.approx(pose.matrix, abs=1e-8)
    rows = (random.normal(size=(9, 5)) * 10.0 ** random.integers(-6, 7, (9, 5))).tolist()
    pairs = tuple(PointPair(tuple(row[:3]), tuple(row[3:])) for row in rows)
    write_pairs(tmp_path / "b.csv", pairs[:6], pairs[6:])
    assert read_pairs(tmp_path / "b.csv") == (pairs[:6], pairs[6:])
    points, colours = random.normal(10**seed, 20, (50, 3)), random.integers(0, 256, (50, 3), np.uint8)
    write_cloud(tmp_path / "a.ply", points, colours)
    cloud = read_cloud(tmp_path / "a.ply")
    assert np.abs(cloud.points + cloud.offset - points).max() < 1e-4 and np.array_equal(cloud.colours, colours)
