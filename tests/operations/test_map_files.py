import pickle
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import studio
from studio.geometry.pose import rotation_angle
from studio.scanning import files
from studio.scanning.squaring import own_bounds
from studio.synthesis.carton import SIDES


@pytest.fixture(scope="module")
def saved(carton_scan, tmp_path_factory):
    studio.save_map(path := tmp_path_factory.mktemp("map") / "tea tin.v2", carton_scan.map)
    return path


def test_a_map_comes_back_from_its_file(carton_scan, saved):
    first, again = carton_scan.map, pickle.loads(pickle.dumps(studio.load_map(saved)))
    assert again.scaled and np.array_equal(first.points, again.points) and np.array_equal(first.colours, again.colours)
    for own, other in zip(first.keyframes, again.keyframes, strict=True):
        assert (own.frame, own.camera, own.camera_from_object) == (other.frame, other.camera, other.camera_from_object)
        assert all(
            np.array_equal(getattr(own, name), getattr(other, name)) for name in ("mask", "points", "descriptors")
        )
        assert np.allclose(own.pixels, other.pixels, atol=1e-4)
        assert np.abs(own.picture.astype(int) - other.picture).mean() < 2
    assert other.mask.view(np.uint8).max() == 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: b"", "not an object map"),
        (lambda content: b"ply\n" * 100, "not an object map"),
        (lambda content: content[:-1000], "damaged or cut off"),
        (lambda content: b"\xff" * 7 + content[7:], "damaged or cut off"),
        (lambda content: content[:-99] + bytes([content[-99] ^ 1]) + content[-98:], "checksum"),
        (lambda content: content.replace(b'"format":"1"', b'"format":"2"'), "newer Pose Studio"),
    ],
)
def test_a_spoilt_file_is_refused(saved, tmp_path, spoil, cause):
    (path := tmp_path / "bad.map").write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(studio.StudioError, match=rf"bad\.map.*{cause}"):
        studio.load_map(path)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("sizes", 60_000, "pixels a side"),
        ("sizes", 64, "camera's size"),
        ("observed", 10**6, "does not have"),
        ("counts", 2**30, "add up"),
        ("points", np.nan, "'points'"),
        ("view_from_object", 5, "not rigid"),
    ],
)
def test_impossible_values_are_refused(saved, tmp_path, name, value, cause):
    arrays, about = load_file(saved), safe_open(saved, "numpy").metadata()
    arrays[name][0] = value
    save_file(arrays, tmp_path / "odd.map", about | {"crc32": files._checksum(arrays)})
    with pytest.raises(studio.StudioError, match=cause):
        studio.load_map(tmp_path / "odd.map")


def test_an_oversized_file_is_refused(saved, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    with pytest.raises(studio.StudioError, match="larger than"):
        studio.load_map(saved)


def test_clicks_give_the_cartons_own_frame_and_size(carton_scan, scan_sample, errors):
    mapped = replace(carton_scan.map.moved(scan_sample.track_poses[0], 7.0), scaled=False)

    def click(index, point):
        keyframe = mapped.keyframes[index]
        return index, keyframe.camera.project(keyframe.view_from_camera @ truths[index].apply(np.array(point)))

    truths = [scan_sample.scan_poses[each.frame] for each in mapped.keyframes]
    top = [[0, 0, SIDES[2]], [0.06, 0, SIDES[2]], [0, 0.04, SIDES[2]]]
    corners = [studio.point_between(mapped, [click(0, each), click(len(truths) - 1, each)]) for each in top]
    assert np.linalg.norm(studio.point_at(mapped, *click(1, top[0])) - corners[0]) < 7 * 0.001
    result = studio.with_axes(mapped, *corners)
    result = studio.with_origin(studio.sized_by_points(result, *corners[:2], 0.06), [0, 0, -SIDES[2]])
    assert result.scaled and np.less(errors(result.keyframes[2].camera_from_object, truths[2]), (1, 4)).all()
    with pytest.raises(studio.StudioError, match="one line"):
        studio.with_axes(mapped, *corners[:2], corners[1])
    with pytest.raises(studio.StudioError, match="one place"):
        studio.point_between(mapped, [click(0, top[0]), click(len(truths) - 1, [0, 0, 0.02])])
    with pytest.raises(studio.StudioError, match="too small a part"):
        studio.sized_by_points(mapped, corners[0], corners[0], 0.1)


def test_a_scan_with_a_size_is_square_and_true_to_scale(carton_scan, scan_sample):
    keyframes = carton_scan.map.keyframes
    assert np.allclose(np.ptp(own_bounds(carton_scan.map.points), axis=0), SIDES, atol=0.003)
    assert rotation_angle(keyframes[0].camera_from_object.rotation, scan_sample.scan_poses[0].rotation) < 0.02
    truths = studio.camera_centre(scan_sample.scan_poses[[keyframes[0].frame, keyframes[-1].frame]])
    walked = np.linalg.norm(np.diff(carton_scan.map.viewpoints[[0, -1]], axis=0))
    assert walked == pytest.approx(np.linalg.norm(np.diff(truths, axis=0)), rel=0.025)


def test_strays_do_not_change_the_size(carton_scan):
    points = carton_scan.map.points
    strays = np.random.default_rng(0).normal([0.1, 0, 0], 0.002, (len(points) // 60, 3))
    assert np.allclose(own_bounds(np.vstack([points, strays, [0, 0.2, 0]])), own_bounds(points), atol=0.001)


def test_a_cloud_with_no_faces_gets_its_tightest_box(carton_scan, scan_sample):
    cloud = np.random.default_rng(0).uniform(0, [3, 2, 1], (3000, 3))
    result = studio.squared(replace(carton_scan.map, points=scan_sample.track_poses[0].apply(cloud)))
    assert np.allclose(np.sort(np.ptp(result.bounds, axis=0)), [1, 2, 3], atol=0.03)


def test_a_quarter_turn_is_anticlockwise(carton_scan):
    x, y, z = carton_scan.map.points.T
    assert np.allclose(studio.turned(carton_scan.map, "z").points, np.c_[-y, x, z])
    assert np.allclose(studio.turned(carton_scan.map, "x", -1).points, np.c_[x, z, -y])
