import json
from dataclasses import replace
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import trimesh
import yaml
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from studio import Camera, Pose, StudioError, camera_centre, export_camera
from studio.calibration.result import Calibration, Parameter, PhotoFit, Residuals, Stance, TargetFit
from studio.formats.camera import read_any_camera, read_camera
from studio.operations.camera_export import CAMERA_FORMATS

STANDARD = Camera(600.5, 603.25, 330.0, 231.5, 640, 480, (0.1, -0.2, 1e-05, 0.002, 0.03))
RATIONAL = replace(STANDARD, distortion=(*STANDARD.distortion, 0.02, 0.01, 0.003))
FISHEYE = replace(STANDARD, distortion=(0.05, -0.01, 0.003, -0.001), fisheye=True)
LENSES = [STANDARD.pinhole, STANDARD, RATIONAL, FISHEYE]
POSE = Pose(Rotation.from_rotvec([2.1, -0.4, 0.7]).as_matrix(), np.array([0.1, -0.2, 2]))
ELSEWHERE = Pose(np.eye(3), np.array([0, 0, 7.0]))
POINTS = np.random.default_rng(0).uniform(-0.4, 0.4, (12, 3))
NAME = 'it\'s--"ä"<b>.jpg'


def stance(pose):
    place = tuple(camera_centre(pose))
    return Stance(pose, place, tuple((x - 0.1, x + 0.1) for x in place), ())


def photo(name=NAME, target="board", pose=POSE, world=None, **doubts):
    fit = TargetFit(target, stance(pose), Residuals(), Residuals(), (), **doubts)
    return PhotoFit(name, (fit,), world=world and stance(world))


def calibrated(camera=STANDARD, *photos):
    focal = Parameter("fx", camera.fx, (590, 610), True)
    return Calibration(camera, (focal,), True, "Good to 2%.", photos or (photo(),), 0.2, (), ())


def assert_projects(camera, matrix, terms, fisheye, camera_from_frame):
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    turn, shift = cv2.Rodrigues(camera_from_frame[:3, :3].copy())[0], camera_from_frame[:3, 3].copy()
    pixels = project(POINTS[None], turn, shift, np.reshape(matrix, (3, 3)), np.array(terms, float))[0]
    assert_allclose(pixels.reshape(-1, 2), camera.project(POSE.apply(POINTS)), atol=1e-6)


@pytest.mark.parametrize("camera", LENSES)
def test_opencv_reads_its_yaml(tmp_path, camera):
    (path,) = export_camera(calibrated(camera, photo(), photo("b.jpg")), tmp_path / "camera.yaml")
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    view = file.getNode("views").at(0)
    matrix, terms = (file.getNode(name).mat() for name in ("camera_matrix", "distortion_coefficients"))
    pose, projection, turn, shift = (view.getNode(name).mat() for name in ("camera_from_frame", "P", "rvec", "tvec"))
    assert_projects(camera, matrix, terms, file.getNode("fisheye_model").real(), pose)
    assert_allclose(projection, matrix @ np.hstack([cv2.Rodrigues(turn)[0], shift]))
    assert [view.getNode(name).string() for name in ("photo", "unit")] == [NAME, "metres"]


def test_the_opencv_yaml_holds_every_interval(tmp_path):
    spans = {"fx": (590, 610), "cy": (220.5, 240), "k1": (-1e-5, 0.2)}
    placed = replace(photo(pose=ELSEWHERE), world=replace(stance(POSE), orientation_within=0.02))
    parameters = tuple(Parameter(name, 0, span, True) for name, span in spans.items())
    found = replace(calibrated(STANDARD, placed, photo("b.jpg")), parameters=parameters)
    (path,) = export_camera(found, tmp_path / "camera.yml")
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_READ)
    view, older = (file.getNode("views").at(index) for index in range(2))
    for name, span in spans.items():
        assert_allclose(file.getNode(f"{name}_interval").mat(), [span])
    assert_allclose(view.getNode("position_interval").mat(), placed.world.position_interval)
    assert view.getNode("orientation_within").real() == 0.02 and older.getNode("orientation_within").empty()
    assert read_any_camera(path) == STANDARD


@pytest.mark.parametrize(
    ("camera", "model"), [(STANDARD, "plumb_bob"), (RATIONAL, "rational_polynomial"), (FISHEYE, "equidistant")]
)
def test_ros_gets_the_optical_frame_in_the_world(tmp_path, camera, model):
    placed = photo(pose=ELSEWHERE, world=POSE)
    path, launch = export_camera(calibrated(camera, placed), tmp_path / "camera.yaml", "ros")
    info, words = yaml.safe_load(path.read_bytes()), ElementTree.parse(launch).find("node").get("args").split()
    given = dict(zip(words[::2], words[1::2], strict=True))
    stand = np.eye(4)
    stand[:3, :3] = Rotation.from_quat([float(given[f"--q{axis}"]) for axis in "xyzw"]).as_matrix()
    stand[:3, 3] = [float(given[f"--{axis}"]) for axis in "xyz"]
    assert (info["distortion_model"], given["--frame-id"]) == (model, "world")
    matrix, terms = (info[name]["data"] for name in ("camera_matrix", "distortion_coefficients"))
    assert_projects(camera, matrix, terms, camera.fisheye, np.linalg.inv(stand))


@pytest.mark.parametrize("camera", LENSES)
def test_pycolmap_reads_its_model(tmp_path, camera):
    colmap = pytest.importorskip("pycolmap")
    export_camera(calibrated(camera, photo(), photo("b c.jpg")), tmp_path / "model")
    model = colmap.Reconstruction(tmp_path / "model")
    image = model.images[1]
    assert (image.name, model.images[2].name) == (NAME, "b_c.jpg")
    assert_allclose([image.project_point(point) - 0.5 for point in POINTS], camera.project(POSE.apply(POINTS)))


@pytest.mark.parametrize("camera", [STANDARD, FISHEYE])
def test_transforms_look_down_minus_z(tmp_path, camera):
    file = json.loads(export_camera(calibrated(camera), tmp_path / "transforms_train.json")[0].read_bytes())
    fisheye = file["camera_model"] == "OPENCV_FISHEYE"
    matrix = [file["fl_x"], 0, file["cx"] - 0.5, 0, file["fl_y"], file["cy"] - 0.5, 0, 0, 1]
    terms = [file[name] for name in ("k1 k2 k3 k4" if fisheye else "k1 k2 p1 p2 k3").split()]
    pose = np.diag([1, -1, -1, 1]) @ np.linalg.inv(file["frames"][0]["transform_matrix"])
    assert_projects(camera, matrix, terms, fisheye, pose)


@pytest.mark.parametrize("camera", [STANDARD, FISHEYE])
def test_gltf_is_y_up(tmp_path, camera):
    file = json.loads(export_camera(calibrated(camera), tmp_path / "camera.gltf")[0].read_bytes())
    lens, extras = file["cameras"][0]["perspective"], file["cameras"][0]["extras"]
    stand = np.reshape(file["nodes"][0]["matrix"], (4, 4)).T
    x, y, z = stand[:3, :3].T @ (POINTS[:, [0, 2, 1]] * [1, 1, -1] - stand[:3, 3]).T
    up = np.tan(lens["yfov"] / 2)
    u = 319.5 + 320 * (x / -z / up - 2 * extras["shift_x"]) / lens["aspectRatio"]
    v = 239.5 - 240 * (y / -z / up - 2 * extras["shift_y"])
    assert_allclose(np.column_stack([u, v]), camera.pinhole.project(POSE.apply(POINTS)))
    assert trimesh.load_scene(export_camera(calibrated(camera), tmp_path / "camera.glb")[0]).has_camera


@pytest.mark.parametrize("camera", [STANDARD, FISHEYE])
@pytest.mark.parametrize(("format", "suffix"), [*((n, f.suffix) for n, f in CAMERA_FORMATS.items()), ("gltf", ".glb")])
def test_every_format_is_read_back_and_a_doubtful_camera_is_marked(tmp_path, camera, format, suffix):
    out, doubtful = tmp_path / f"a{suffix}", replace(calibrated(camera), well_determined=False, verdict="Move closer.")
    with pytest.raises(StudioError, match="Move closer"):
        export_camera(doubtful, out, format)
    assert not any(tmp_path.iterdir())
    assert all(b"NOT CALIBRATED" in path.read_bytes() for path in export_camera(doubtful, out, format, force=True))
    assert read_camera(out, 640, 480) == (camera, f"{out.name}, marked NOT CALIBRATED")
    export_camera(calibrated(camera), out, format)
    assert read_camera(out, 640, 480) == (read_any_camera(out), out.name)


def test_frames_are_named_or_kept_apart(tmp_path):
    mixed = calibrated(STANDARD, photo("a.jpg"), PhotoFit("none.jpg", ()), photo("b.jpg", world=ELSEWHERE))
    own, nerf = (json.loads(export_camera(mixed, tmp_path / n)[0].read_bytes()) for n in ("a.json", "transforms.json"))
    assert [view["frame"] for view in own["views"]] == ["object: board", "world"]
    assert own["views"][1]["position_interval"][2] == [-7.1, -6.9]
    assert own["parameters"]["fx"]["interval"] == [590, 610]
    assert [frame["file_path"] for frame in nerf["frames"]] == ["b.jpg"]
    assert "a.jpg is left out" in nerf["notes"][1]


@pytest.mark.parametrize(("doubt", "word"), [({"scaled": False}, "squares"), ({"ambiguous": True}, "ambiguous")])
def test_a_doubtful_pose_is_said_or_withheld(tmp_path, doubt, word):
    doubtful = calibrated(STANDARD, photo(**doubt))
    launch = export_camera(doubtful, tmp_path / "a.yaml", "ros")[1].read_text(encoding="utf-8")
    assert word in launch and "<node" not in launch
    assert word in json.loads(export_camera(doubtful, tmp_path / "a.gltf")[0].read_bytes())["nodes"][0]["name"]
    assert word in export_camera(doubtful, tmp_path / "model")[1].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("a.png", None, "ends in"),
        ("a.json", "ros", "must end in .yaml"),
        ("a.json", "fbx", "not a camera format"),
        ("transforms.json", None, "k4 to k6"),
        ("mesh.glb", None, "not an exported camera"),
        ("scan", None, "another COLMAP model"),
    ],
)
def test_refusals(tmp_path, name, format, cause):
    trimesh.creation.box().export(tmp_path / "mesh.glb")
    (tmp_path / "scan").mkdir()
    (tmp_path / "scan/points3D.txt").write_text("1 0 0 0 9 9 9 0.5\n")
    with pytest.raises(StudioError, match=cause):
        export_camera(calibrated(RATIONAL), tmp_path / name, format)
