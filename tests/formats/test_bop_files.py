import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from studio.formats import bop
from studio.formats.photo import write_picture
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.runtime.errors import StudioError

CSV = "scene_id,im_id,obj_id,score,R,t,time\n1,2,3,0.5,0 -1.01 0 1 0 0 0 0 1,10.5 20 300,-1\n"


def test_test_images_come_in_order_with_their_cameras(tmp_path):
    scene = tmp_path / "test" / "000002"
    for name in ("000010.png", "000003.JPG"):
        write_picture(scene / "rgb" / name, np.zeros((6, 8, 3), np.uint8))
    (scene / "rgb" / "Thumbs.db").touch()
    (scene / "scene_gt.json").write_text("never read")
    cameras = {str(image): {"cam_K": [image, 0, 4, 0, 7, 3, 0, 0, 1]} for image in (10, 3, 4)}
    (scene / "scene_camera.json").write_text(json.dumps(cameras))
    first, second = bop.read_test_images(tmp_path)
    assert first == bop.BopImage(2, 3, scene / "rgb" / "000003.JPG", Camera(3, 7, 4, 3, 8, 6))
    assert second.camera.fx == 10
    assert bop.mesh_path(tmp_path, 6) == tmp_path / "models" / "obj_000006.ply"

    (scene / "scene_camera.json").write_text(json.dumps({"3": cameras["3"]}))
    with pytest.raises(StudioError, match=r"scene_camera\.json.*no camera for 000010\.png"):
        bop.read_test_images(tmp_path)


def test_a_folder_that_is_no_dataset_is_refused(tmp_path):
    with pytest.raises(StudioError, match="test"):
        bop.read_test_images(tmp_path)
    (tmp_path / "test").mkdir()
    with pytest.raises(StudioError, match="no photos"):
        bop.read_test_images(tmp_path)


def test_detections(tmp_path):
    path, entry = tmp_path / "boxes.json", {"scene_id": 1, "image_id": 2, "category_id": 3, "bbox": [4, 5, 6, 7.5]}
    path.write_text(json.dumps([entry | {"score": 0.25, "time": 0}]), encoding="utf-8-sig")
    assert bop.read_detections(path) == [bop.Detection(1, 2, 3, Box(4, 5, 6, 7.5), 0.25)]
    path.write_text(json.dumps([entry, entry | {"bbox": [1, 2, 3]}]))
    with pytest.raises(StudioError, match=r"boxes\.json: item 2, bbox"):
        bop.read_detections(path)


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.upper().replace("\n", "\r\n"),
        CSV.replace("_id", " Id"),
        CSV.replace(",", ";").replace(".", ","),
        "Run 4\n\n" + CSV.replace(",", "\t") + "\t\t\n",
    ],
)
def test_results_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "results.csv").write_bytes(text.encode())
    (result,) = bop.read_results(tmp_path / "results.csv")
    assert (result.scene_id, result.image_id, result.object_id, result.score, result.seconds) == (1, 2, 3, 0.5, -1)
    expected = np.array([[0, -1, 0, 0.0105], [1, 0, 0, 0.02], [0, 0, 1, 0.3]])
    assert result.camera_from_object.matrix[:3] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CSV.replace("obj_id", "object"), "no header"),
        (CSV.replace("0.5", "nan", 1), "line 2, score"),
        (CSV.replace(" 300", ""), "line 2, t"),
        (CSV.replace("-1.01", "1"), "line 2, R is not a rotation"),
        (CSV[:-12], "line 2 has no value for time"),
    ],
)
def test_bad_results_name_the_line(tmp_path, text, cause):
    (tmp_path / "results.csv").write_text(text)
    with pytest.raises(StudioError, match=cause):
        bop.read_results(tmp_path / "results.csv")


def test_results_round_trip(tmp_path):
    pose = Pose(Rotation.from_rotvec([0.3, -2, 1]).as_matrix(), np.array([0.01, -0.2, 1.5]))
    bop.write_results(tmp_path / "results.csv", [bop.Result(1, 2, 3, np.float32(0.75), pose, 1.25)])
    assert ",10.000000 -200.000000 1500.000000," in (tmp_path / "results.csv").read_text()
    (result,) = bop.read_results(tmp_path / "results.csv")
    assert (result.score, result.seconds) == (0.75, 1.25)
    assert result.camera_from_object.matrix == pytest.approx(pose.matrix, abs=1e-8)
