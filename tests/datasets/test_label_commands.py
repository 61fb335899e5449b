import json
import shutil
import struct

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from studio.cli.main import app
from studio.formats.bop import Result, write_results
from studio.formats.video import read_frames
from studio.operations.projects import read_document
from studio.operations.videos import extract_frames
from studio.runtime.errors import StudioError


def text_of(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def run(*arguments):
    return json.loads(text_of(*arguments, "--json"))


@pytest.fixture
def video(tmp_path):
    """Five frames, 64 × 48, with a red top left corner that brightens."""
    writer = cv2.VideoWriter(str(tmp_path / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (64, 48))
    for index in range(5):
        frame = np.zeros((48, 64, 3), np.uint8)
        frame[:16, :16, 2] = 80 + 40 * index
        writer.write(frame)
    writer.release()
    return tmp_path / "clip.mp4"


def test_a_phone_video_is_turned_upright(video):
    data = bytearray(video.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    video.write_bytes(data)
    frames = list(read_frames(video, 2))
    assert frames[0].shape == (64, 48, 3)
    assert [frame[4, -4, 0] for frame in frames] == pytest.approx([80, 160, 240], abs=8)


def test_frames_are_extracted_whole_or_not_at_all(video, tmp_path):
    frames = extract_frames(video, tmp_path / "frames", every=3)
    assert [path.name for path in frames if path.is_file()] == ["clip_000000.jpg", "clip_000003.jpg"]
    with pytest.raises(StudioError, match="already exists"):
        extract_frames(video, tmp_path / "frames")
    video.write_bytes(video.read_bytes()[:200])
    with pytest.raises(StudioError, match=r"clip\.mp4: it is not a video"):
        extract_frames(video, tmp_path / "more")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clip.mp4", "frames"]


def test_adding_again_only_gives_the_camera(bench, video, tmp_path):
    project, paths = tmp_path / "new.studio", (bench.mesh.path, bench.folder / "photos", video)
    with pytest.raises(StudioError, match="unit"):
        run("add", project, *paths)
    assert not project.exists()
    assert run("add", project, *paths, "--unit", "mm") == {
        "meshes": 1,
        "photos": 8,
        "without_camera": 8,
        "unsettled": 0,
    }
    assert run("add", project, *paths, "--unit", "mm", "--focal", 90) == {
        "meshes": 0,
        "photos": 0,
        "without_camera": 0,
        "unsettled": 0,
    }
    with pytest.raises(StudioError, match=r"no photo 'nine'\. It has 0\.png"):
        run("accept", project, "--photo", "nine")


def test_reviewing_exporting_and_scoring(bench, tmp_path):
    project, dataset = bench.project.path, tmp_path / "set"
    bench.label(0, confidence=0.9)
    bench.label(1, confidence=0.2)
    assert [each["confidence"] for each in run("status", project)["queue"]] == [0.2, 0.9]
    with pytest.raises(StudioError, match="another window"):
        run("accept", project)
    bench.project.close()
    shutil.copy(project, bench.folder / "copy.studio")
    assert run("accept", project, "--complete") == {
        "accepted": 1,
        "completed": 1,
        "waiting": 1,
    }
    assert "0.20      brick in" in text_of("status", project)
    run("accept", bench.folder / "copy.studio", "--photo", "photos/1.png", "--min-confidence", 0, "--complete")
    assert run("merge", project, bench.folder / "copy.studio") == {"added": 0, "updated": 2, "conflicts": []}

    assert "brick: 2-fold about" in text_of("symmetries", project, "--detect")
    run("symmetries", project, "--object", "brick", "--set", '[{"axis": [0, 0, 1], "order": 2}]')
    assert [fold["order"] for fold in run("symmetries", project)["objects"][0]["symmetries"]] == [2]
    with pytest.raises(StudioError, match="order"):
        run("symmetries", project, "--set", '[{"axis": [0, 0, 1]}]')

    (bench.folder / "photos").rename(tmp_path / "moved")
    assert len(run("status", project)["missing"]) == 3
    assert run("relink", project, tmp_path) == {"relinked": 3, "adopted": [], "missing": []}
    assert "2 photos and 2 labels" in text_of("export", project, "--format", "bop", "--out", dataset)
    assert run("import", dataset, "--out", tmp_path / "again.studio")["labels"] == 2
    write_results(tmp_path / "r.csv", [Result(1, 0, 1, 1, bench.pose(turn=(0, 0, 180)), 0)])
    assert run("evaluate", dataset, tmp_path / "r.csv")["all"]["ar"] == 50
    assert "50.00" in text_of("evaluate", dataset, tmp_path / "r.csv")


def test_another_unit_mends_the_object_and_removing_can_be_undone(bench):
    project = bench.project.path
    bench.label(0, confidence=0.9)
    bench.project.close()
    run("accept", project)
    assert run("add", project, bench.mesh.path, "--unit", "cm")["unsettled"] == 1
    assert [mesh.unit for mesh in read_document(project).meshes.values()] == ["cm"]
    assert run("accept", project)["accepted"] == 0
    run("remove", project, "--photo", "0.png", "--object", "brick")
    assert not read_document(project).labels
    run("undo", project)
    assert len(read_document(project).labels) == 1


def test_labelling_an_instance_again_replaces_its_label(sample, segmenter_weights, errors, tmp_path):
    project, box = tmp_path / "a.studio", ",".join(map(str, sample.box))
    run("add", project, sample.mesh, sample.photo, "--camera", sample.camera)
    for extra in ((), ("--accept",)):
        run("label", project, "--photo", sample.photo.name, "--object", sample.mesh.stem, "--box", box, *extra)
    again = ["label", project, "--photo", sample.photo.name, "--object", sample.mesh.stem, "--accept", "--box"]
    with pytest.raises(StudioError, match="has an accepted label"):
        run(*again, box)
    assert not run(*again, "40,620,200,120")["accepted"]
    assert run("undo", project) == {"step": "add pose"}
    (label,) = read_document(project).labels.values()
    degrees, millimetres = errors(label.camera_from_object, sample.camera_from_object)
    assert label.accepted and label.mask and degrees < 2 and millimetres < 10
