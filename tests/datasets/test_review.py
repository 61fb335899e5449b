import importlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from studio.geometry.box import Box
from studio.operations import files, projects, review
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt


def test_completing_accepts_and_needs_every_pose(bench):
    bench.label()
    boxed = bench.label(camera_from_object=None)
    with pytest.raises(StudioError, match=r"brick in 0\.png has no pose"):
        bench.mark()
    bench.remove(boxed)
    bench.mark()
    assert bench.photo().status == "complete" and bench.labels()[0].accepted
    bench.project.undo()
    assert bench.photo().status == "open" and not bench.labels()[0].accepted


@pytest.mark.parametrize(
    "change",
    [
        lambda bench: bench.label(0, 0.2),
        lambda bench: bench.label(camera_from_object=None, accepted=True),
        lambda bench: bench.remove(bench.labels()[0]),
        lambda bench: projects.accept_labels(bench.project, bench.labels(), False),
        lambda bench: projects.set_camera(bench.project, [bench.photo().id], replace(bench.camera, fx=9), ""),
        lambda bench: files.adopt_changed_mesh(bench.project, bench.mesh, "another digest"),
    ],
)
def test_a_complete_photo_reopens_in_the_same_step(bench, change):
    bench.label()
    bench.mark()
    change(bench)
    assert bench.photo().status == "open"
    bench.project.undo()
    assert bench.photo().status == "complete" and [label.accepted for label in bench.labels()] == [True]


def test_another_camera_keeps_an_accepted_pose_as_a_proposal(bench):
    label = bench.label(accepted=True, confidence=0.9)
    projects.set_camera(bench.project, [label.photo_id], replace(bench.camera, fx=500), "typed in")
    assert bench.labels() == [replace(label, accepted=False, confidence=None)]


def test_proposals_spare_what_people_did_and_replace_each_other(bench):
    kept = [
        bench.label(0, -0.12, accepted=True),
        bench.label(0, camera_from_object=None, prompt=Prompt(Box(108, 46, 42, 26)), by_hand=True),
    ]
    bench.label(0, 0.0)
    bench.mark(1)
    bench.mark(2, "skipped")
    new = bench.draft(0, 0.01, accepted=True)
    refused = [bench.draft(0, -0.11), bench.draft(0, -0.132, 1.1), bench.draft(0, 0.12), bench.draft(1), bench.draft(2)]
    assert projects.store_proposals(bench.project, [*refused, new], "propose") == 1
    assert list(bench.project.document.labels.values()) == [*kept, replace(new, accepted=False)]


def test_the_queue_summaries_and_viewpoints(bench):
    good, bad = bench.label(confidence=0.9), bench.label(1, 0, 2, (0, 90, 0), confidence=0.1)
    boxed = bench.label(camera_from_object=None)
    bench.label(accepted=True)
    bench.label(2, confidence=0.0)
    bench.mark(2, "skipped")
    document = projects.read_document(bench.project.path)
    assert review.review_queue(document) == [boxed, bad, good]
    assert review.photo_summaries(document)[good.photo_id] == ("open", {bench.mesh.id}, 3, 2, 1)
    directions, accepted = review.viewpoints(document, bench.mesh.id)
    assert np.allclose(directions, [[0, 0, -1], [1, 0, 0], [0, 0, -1]]) and accepted.tolist() == [False, False, True]


def test_a_second_writer_is_refused_until_the_first_has_closed(bench):
    path = bench.project.path
    for attempt in (projects.open_project, lambda path: projects.create_project(path, overwrite=True)):
        with pytest.raises(projects.ProjectInUse, match="another window"):
            attempt(path)
    assert len(projects.read_document(path).photos) == 3
    bench.project.close()
    projects.open_project(path).close()
    assert not list(bench.folder.glob(".*"))


def test_kills_lose_no_acknowledged_edit_and_leave_no_lock_held(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    edits, _ = importlib.import_module("kills").run(tmp_path, 10)
    assert edits >= 10


def test_relinking_goes_by_path_then_by_name_and_size_and_never_guesses(bench, tmp_path):
    places = {"photos/0.png": ["x/photos", "y"], "photos/1.png": ["x", "y"], "photos/2.png": ["z"], "brick.ply": ["z"]}
    for name, folders in places.items():
        for folder in folders:
            (tmp_path / "far" / folder).mkdir(parents=True, exist_ok=True)
            (tmp_path / "far" / folder / Path(name).name).write_bytes((bench.folder / name).read_bytes())
        (bench.folder / name).unlink()
    (tmp_path / "far/2.png").write_text("not the photo")
    bench.write_mesh("../far/brick.ply", (1, 2, 3))
    assert files.relink(bench.project, tmp_path / "far") == 3
    assert files.missing_files(bench.project.document) == ([bench.photo(1)], [])
    assert [record.path.parent.name for record in (bench.photo(0), bench.photo(2), bench.mesh)] == ["photos", "z", "z"]


def test_a_changed_mesh_is_noticed_and_can_be_adopted(bench):
    bench.label(accepted=True)
    assert files.changed_meshes([bench.mesh]) == []
    bench.write_mesh(size=(100, 60, 41))
    assert files.changed_meshes([bench.mesh]) == [bench.mesh]
    files.adopt_changed_meshes(bench.project)
    assert files.changed_meshes([bench.mesh]) == [] and bench.mesh.symmetries is None
    assert bench.labels()[0].camera_from_object and not bench.labels()[0].accepted
