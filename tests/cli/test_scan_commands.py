import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import studio
from studio.formats.photo import write_phone_photo, write_picture
from studio.formats.video import read_frames
from studio.geometry.pose import Pose
from studio.operations.picture_text import lettered
from studio.operations.scanning import scan_advice
from studio.operations.track_overlay import GEM

TRACK, SCAN = "track track.mp4 --camera camera.json", "scan scan.mp4 --camera camera.json"


@pytest.fixture
def run(scan_sample, carton_scan, command):
    for source, name in ((scan_sample.scan, "scan.mp4"), (scan_sample.track, "track.mp4"), (scan_sample.camera, ".")):
        shutil.copy(source, name)
    studio.save_map("=tea.map", carton_scan.map)
    return command


def test_track_gives_true_poses_and_writes_them(run, scan_sample, carton_scan, errors):
    noise = np.random.default_rng(0).permutation
    others = [replace(each, descriptors=noise(each.descriptors, axis=1)) for each in carton_scan.map.keyframes]
    studio.save_map("library/other", replace(carton_scan.map, keyframes=tuple(others), scaled=False))
    Path("library/notes.txt").write_text("Not a map")
    result = run(f"{TRACK} --maps library =tea.map --out a.csv --out a.txt --overlay a.mp4 --json")
    found = {index: frame[0] for index, frame in enumerate(result["frames"]) if frame}
    assert len(found) >= 10 and {each["name"] for each in found.values()} == {"=tea"} and result["fps"] > 0
    poses = Pose.from_matrix([each["camera_from_object"] for each in found.values()])
    carton_from_map = scan_sample.scan_poses[0].inverse() @ carton_scan.map.keyframes[0].camera_from_object
    for place, index in enumerate(found):
        assert np.less(errors(poses[place], scan_sample.track_poses[index] @ carton_from_map), (2, 10)).all()

    tum = np.loadtxt("a-=tea.txt")
    assert np.allclose(tum[:, 0], np.array([*found]) / 15, atol=1e-3)
    assert np.allclose(Pose(Rotation.from_quat(tum[:, 4:]).as_matrix(), tum[:, 1:4]).inverse().matrix, poses.matrix)
    assert "UNSCALED" in Path("a-other.txt").read_text()
    rows = list(csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["object"], row["scaled"]) for row in rows} == {("'=tea", "1")}
    assert [float(row["tz"]) for row in rows] == poses.translation[:, 2].tolist()
    films = (read_frames(Path(name)) for name in ("a.mp4", "track.mp4"))
    changed = [(np.abs(drawn.astype(int) - plain) > 80).sum() for drawn, plain in zip(*films, strict=True)]
    assert all((count > 1000) == (index in found) for index, count in enumerate(changed))


def test_a_lost_object_has_no_pose_and_an_unscaled_one_says_so(run, scan_sample, carton_scan):
    write_picture(Path("photos/1.png"), next(read_frames(scan_sample.scan)))
    write_picture(Path("photos/2.png"), np.full((480, 640, 3), 90, np.uint8))
    report = studio.track_objects("photos", {"tea": replace(carton_scan.map, scaled=False)}, camera="camera.json")
    assert [[each["scaled"] for each in frame] for frame in report.to_json()["frames"]] == [[False], []]
    assert np.ptp(list(read_frames(studio.export_overlay(report, "a.avi")))[1]) < 5
    with pytest.raises(studio.StudioError, match="also uses"):
        studio.export_trajectory(replace(report, inputs=[Path("camera.txt")]), "camera.txt")


def test_a_part_of_photos_with_exif_needs_no_camera_and_shows_the_model(run, scan_sample):
    write_picture(Path("photos/0.png"), np.zeros((9, 9, 3), np.uint8))
    write_phone_photo(Path("photos/1.jpg"), next(read_frames(scan_sample.scan)), 40)
    with pytest.raises(studio.StudioError, match=r"0\.png.*no focal length"):
        run("track photos --maps =tea.map")
    report = studio.track_objects("photos", "=tea.map", frames=range(1, 9))
    assert [(each.index, len(each.objects), each.camera_note) for each in report.frames] == [(1, 1, "EXIF")]
    for model, count in ((GEM._replace(colours=0 * GEM.colours + [255, 0, 255]), range(200, 10**5)), (None, [0])):
        drawn = next(read_frames(studio.export_overlay(report, "a.avi", model=model)))
        assert (np.abs(drawn - [255, 0, 255]).max(-1) < 30).sum() in count


def test_a_part_of_a_video_keeps_its_numbers_and_times(run):
    result = run(f"{TRACK} --maps =tea.map --frames 12- --json")
    assert result["frame_names"] == ["track_000012.jpg", "track_000013.jpg"]
    assert result["times"] == pytest.approx([12 / 15, 13 / 15], abs=1e-3)


@pytest.mark.parametrize("letters", ["Жя", "אב"])
def test_names_in_other_scripts_are_not_boxes(letters):
    first, second = (np.array(lettered(letter, 20)) for letter in letters)
    assert first.max() > 200 and not np.array_equal(first, second)


def test_map_describes_and_changes(run, carton_scan):
    assert "mm along x, y and z" in run("map =tea.map --keyframes views")
    assert len(list(Path("views").iterdir())) == len(carton_scan.map.keyframes)
    result = run("map =tea.map --turn x --length 24cm --along x --origin bottom --out big.map --json")
    assert np.allclose(np.ptp(result["bounds"], axis=0), 2 * np.ptp(carton_scan.map.bounds, axis=0)[[0, 2, 1]])
    assert result["bounds"][0][2] == pytest.approx(0)
    run("map big.map --origin 0:{:.2f},{:.2f} --in-place".format(*carton_scan.map.keyframes[0].pixels[0]))
    assert np.linalg.norm(studio.load_map("big.map").points[carton_scan.map.keyframes[0].points[0]]) < 0.003


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{SCAN} --box 1,1,99,99 --out scan.mp4", "also uses"),
        (f"{SCAN} --box 1,1,99,99 --out camera.json/a.map", "not a folder"),
        (f"{SCAN} --box 700,1,99,99 --out a.map", "640×480 first frame"),
        (f"{SCAN} --box 1,1,99,99 --out a.map --size 0", "known length"),
        (f"{SCAN} --box 1,1,99,99", "needs --out"),
        (f"{SCAN} --box 1,1,99,99 --out a.map --frames 8-20", "ends before frame 8"),
        (f"{SCAN} --box 1,1,99,99 --out a.map --frames 5-2", "first and the last"),
        ("scan scan.mp4 --box 1,1,99,99 --out a.map", "does not tell its focal length"),
        ("scan webcam:63 --camera camera.json --box 1,1,99,99 --out a.map", "Cannot open webcam 63"),
        ("track webcam:63 --camera camera.json --maps =tea.map --seconds 1", "Cannot open webcam 63"),
        (f"{TRACK} --maps =tea.map old/=tea.map", "both be called"),
        (f"{TRACK} --maps camera.json", "not an object map"),
        (f"{TRACK} --maps =tea.map --overlay track.mp4", "also uses"),
        (f"{TRACK} --maps =tea.map --out a.xlsx", "ends in .csv"),
        ("map =tea.map --size 1", "--in-place"),
        ("map =tea.map --size 1 --out =tea.map", "also uses"),
        ("map =tea.map --length 1 --out a.map", "one known length"),
        ("map =tea.map --origin 99:1,1 --out a.map", "no 99"),
    ],
)
def test_refusals(run, line, cause):
    with pytest.raises(studio.StudioError, match=cause):
        run(line)
    assert not Path("a.map").exists()


def test_a_scan_that_lost_much_gets_advice(carton_scan):
    assert len(scan_advice(carton_scan, carton_scan.frames)) == 1
    advice = " ".join(scan_advice(replace(carton_scan, taken=40), 100))
    assert "only 8 of 100 frames" in advice and "could not be placed" in advice


def test_the_carton_is_the_first_candidate(run, scan_sample, segmenter_weights):
    result = run("scan scan.mp4 --candidates first.png --json")
    assert np.allclose(result["candidates"][0], scan_sample.box, atol=15) and Path("first.png").exists()
