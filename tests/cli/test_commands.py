import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh

import studio
from studio.formats import bop
from studio.operations.projects import open_project

ROOT = Path(__file__).parents[2]


def run(*arguments, cwd=None, **environment):
    command = [sys.executable, "-m", "studio", *map(str, arguments)]
    settings = (
        os.environ | {"DISPLAY": "", "WAYLAND_DISPLAY": ""} | {key: str(value) for key, value in environment.items()}
    )
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=settings)


@pytest.fixture
def dataset(sample, engine, tmp_path):
    """A BOP dataset with no ground truth: one photo, with a box on the engine and a box off the photo."""
    scene = tmp_path / "set/test/000003"
    for folder in (scene / "rgb", tmp_path / "set/models"):
        folder.mkdir(parents=True)
    shutil.copy(sample.photo, scene / "rgb/000007.png")
    camera = json.loads(sample.camera.read_text())
    matrix = [camera["fx"], 0, camera["cx"], 0, camera["fy"], camera["cy"], 0, 0, 1]
    (scene / "scene_camera.json").write_text(json.dumps({"7": {"cam_K": matrix}}))
    parts = [trimesh.Trimesh(part.vertices * 1000, part.faces, process=False) for part in engine.parts]
    trimesh.util.concatenate(parts).export(tmp_path / "set/models/obj_000002.ply")
    boxes = [{"scene_id": 3, "image_id": 7, "category_id": 2, "bbox": box} for box in (sample.box, [5000, 0, 9, 9])]
    (tmp_path / "set/boxes.json").write_text(json.dumps(boxes))
    return tmp_path / "set"


def test_estimate_from_a_mask(command, sample, tmp_path, errors):
    files = ["--mesh", sample.mesh, "--camera", sample.camera, "--mask", sample.mask, "--overlay", tmp_path / "o.png"]
    result = command("estimate --json", sample.photo, *files)
    assert errors(studio.Pose.from_matrix(result["camera_from_object"]), sample.camera_from_object) < (0.2, 1)
    assert result["confidence"] > 0.9 and result["dice"] > 0.97 and result["colour_mse"] < 0.002
    assert result["alternatives"] and "camera.json" in result["camera_source"]
    changed = (studio.load_photo(tmp_path / "o.png").pixels != studio.load_photo(sample.photo).pixels).any(2)
    assert studio.Box.around(changed) == pytest.approx(sample.box, abs=36)


def test_estimate_from_a_box_and_a_typed_focal_length(command, sample, segmenter_weights, errors):
    options = ["--focal", 1150, "--box", ",".join(map(str, sample.box)), "--weights", segmenter_weights]
    result = command("estimate --json", sample.photo, "--mesh", sample.mesh, *options)
    degrees, millimetres = errors(studio.Pose.from_matrix(result["camera_from_object"]), sample.camera_from_object)
    assert degrees < 0.3 and millimetres < 1


def test_batch_finds_refines_and_reports_failures(command, dataset, sample, segmenter_weights, tmp_path, errors):
    result = command("batch --json", dataset, "--detections", dataset / "boxes.json", "--out", tmp_path / "found.csv")
    assert result["poses"] == 1 and "outside the photo" in result["failures"][0]
    truth = sample.camera_from_object
    start = studio.Pose(truth.rotation, truth.translation + 0.015)
    bop.write_results(tmp_path / "starts.csv", [bop.Result(3, 7, 2, 1, start, -1)])
    for name, boxes in (("boxed", dataset / "boxes.json"), ("bare", None)):
        studio.batch(dataset, tmp_path / f"{name}.csv", starts=tmp_path / "starts.csv", detections=boxes)
    for name in ("found", "boxed", "bare"):
        (row,) = bop.read_results(tmp_path / f"{name}.csv")
        assert (row.scene_id, row.image_id, row.object_id) == (3, 7, 2) and row.seconds > 0
        assert np.less(errors(row.camera_from_object, truth), (1, 3)).all(), name


def test_train_writes_a_network_that_estimate_finds(command, sample, tmp_path):
    result = command("train --json", sample.mesh, "--kind", "pose", "--out", tmp_path, "--steps", 2)
    assert Path(result["networks"][str(sample.mesh)]).is_file()
    found = studio.estimate(sample.photo, sample.mesh, camera=sample.camera, mask=sample.mask, networks=tmp_path)
    assert "CNN" in found.started_from and found.confidence > 0.9


def test_problems_get_a_message_and_no_traceback(command, sample, dataset, tmp_path):
    (tmp_path / "notes.jpg").write_text("not a photo")
    marked = ["--camera", sample.camera, "--mask", sample.mask]
    for arguments, cause in (
        (["estimate", sample.photo, "--mesh", dataset / "models/obj_000002.ply", *marked], "what unit"),
        (["estimate", sample.photo, "--mesh", sample.mesh, "--box", "1,2,3"], "X,Y,W,H"),
        (["estimate", sample.photo, "--mesh", sample.mesh, *marked, "--overlay", sample.photo], "also uses that file"),
        (["estimate", sample.photo, "--mesh", sample.mesh, "--save-mask", "a.svg"], "a.svg: the name must end"),
        (["batch", dataset, "--out", tmp_path / "out.csv"], "detections"),
        (["batch", dataset, "--detections", dataset / "boxes.json", "--out", dataset / "boxes.json"], "also uses"),
    ):
        with pytest.raises(studio.StudioError, match=cause):
            command(*arguments)
    for arguments, cause in (
        (["estimate", tmp_path / "notes.jpg", "--mesh", sample.mesh, *marked], "notes.jpg"),
        (["estimat", sample.photo], "neither a project file nor a command"),
        *([([], "needs a display")] if sys.platform == "linux" else []),
    ):
        done = run(*arguments)
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr and "Traceback" not in done.stderr


def test_the_demo_runs_offline_from_a_wheel_and_spares_an_earlier_project(tmp_path):
    source = tmp_path / "source"
    for name in ("studio", "shaders", "resources"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {Path(name).name for name in wheel.namelist()}
        wheel.extractall(tmp_path / "site")
    assert {
        path.name for name in ("shaders", "resources", "resources/web") for path in (ROOT / name).glob("*.*")
    } <= shipped

    offline = {
        "HF_HOME": tmp_path / "hub",
        "HF_HUB_CACHE": tmp_path / "hub",
        "HF_HUB_OFFLINE": 1,
        "STUDIO_SAM_WEIGHTS": "",
    }
    (tmp_path / "out").mkdir()
    (earlier := tmp_path / "out/demo.studio").write_text("earlier work")
    done = run("demo", "--out", tmp_path / "out", "--json", cwd=tmp_path / "site", **offline)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert Path(result["project"]).name == "demo-2.studio" and earlier.read_text() == "earlier work"
    assert "offline" in result["notes"][0]
    assert result["angle_error_degrees"] < 0.2 and (tmp_path / "out/overlay.png").is_file()
    with open_project(result["project"]) as project:
        (label,) = project.document.labels.values()
        assert label.camera_from_object.matrix == pytest.approx(np.array(result["camera_from_object"]), abs=1e-4)
    location = studio.locate(result["project"], result["visitor"])
    assert list(location.position.voxel) == result["visitor_voxel"]
