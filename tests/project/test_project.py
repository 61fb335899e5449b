import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, nearest_rotation
from studio.operations.projects import create_project, open_project, save_copy
from studio.pose.result import Fit
from studio.project import store
from studio.project.masks import PackedMask
from studio.project.project import Edit
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord
from studio.runtime.errors import StudioError
from studio.segmentation.prompt import Prompt


def some_fit(seed):
    generator = np.random.default_rng(seed)
    pose = Pose(nearest_rotation(generator.normal(size=(3, 3))), generator.normal(size=3))
    return Fit(pose, *generator.random(3).tolist())


@pytest.fixture
def project(tmp_path):
    with create_project(tmp_path / "work" / "a.studio") as project:
        yield project


@pytest.fixture
def records(project):
    folder = project.path.parent
    mesh = MeshRecord("drill", folder / "meshes" / "drill.ply", "mm", "abc", "#ffffff")
    camera = CameraRecord(Camera(500, 501, 319.5, 239.5, 640, 480, (0.1, -0.2)), "typed in")
    photo = PhotoRecord(folder / "ä <b>.jpg", 640, 480, camera.id)
    prompt = Prompt(Box(1, 2.5, 30, 40), ((3.0, 4.0),), ((5.0, 6.0),))
    label = Label(photo.id, mesh.id, prompt, PackedMask.pack(np.eye(9, dtype=bool)))
    made = mesh, camera, photo, label.with_fit(some_fit(0), (some_fit(1),))
    project.apply(Edit("fill", put=made))
    return made


def contents(project):
    return [record for table in vars(project.document).values() for record in table.values()]


def test_records_come_back_exactly_and_no_side_file_stays(project, records):
    project.close()
    assert list(project.path.parent.iterdir()) == [project.path]
    with open_project(project.path) as reopened:
        assert contents(reopened) == list(records)


def test_an_edit_notifies_and_leaves_the_earlier_document_alone(project, records):
    before, label, calls = project.document, records[3], []
    project.listeners.append(lambda: calls.append(project.document))
    project.apply(Edit("remove", remove=[label]))
    assert calls == [project.document]
    assert before.labels.owned_by(label.photo_id) == [label]
    assert project.document.labels.owned_by(label.photo_id) == []
    assert project.document.photos is before.photos


def test_undo_and_redo_survive_reopening(project, records):
    changed = records[3].without_pose()
    project.apply(Edit("first", put=[changed]))
    project.apply(Edit("second", remove=[changed]))
    project.undo()
    project.close()
    with open_project(project.path) as reopened:
        assert (reopened.undoable.title, reopened.redoable.title) == ("first", "second")
        reopened.undo()
        assert contents(reopened) == list(records)
        reopened.undo()
        assert contents(reopened) == [] and reopened.undoable is None
        reopened.redo()
        reopened.redo()
        assert reopened.document.labels[changed.id] == changed
        reopened.apply(Edit("another way", put=[records[3]]))
        assert reopened.redoable is None


def test_an_edit_joins_the_step_it_continues_only_while_that_is_the_latest(project, records):
    label = records[3]
    step = project.apply(Edit("box", put=[label.without_pose()]))
    assert project.apply(Edit("mask", put=[replace(label, mask=None)], continues=step)) == step
    project.undo()
    assert project.document.labels[label.id] == label
    project.redo()
    assert project.document.labels[label.id] == replace(label, mask=None)
    project.apply(Edit("other", put=[replace(records[0], name="saw")]))
    assert project.apply(Edit("pose", put=[label], continues=step)) != step


def test_history_is_bounded(project, records, monkeypatch):
    monkeypatch.setattr(store, "HISTORY_STEPS", 3)
    for number in range(6):
        project.apply(Edit("rename", put=[replace(records[0], name=str(number))]))
    while project.undoable:
        project.undo()
    assert project.document.meshes[records[0].id].name == "2"


def test_a_project_moves_with_its_files(project, records, tmp_path):
    shutil.copytree(project.path.parent, tmp_path / "moved")
    with open_project(tmp_path / "moved" / "a.studio") as moved:
        assert moved.document.meshes[records[0].id].path == tmp_path.resolve() / "moved" / "meshes" / "drill.ply"


def test_a_copy_elsewhere_finds_the_same_files_even_after_undo(project, records, tmp_path):
    project.apply(Edit("remove", remove=[records[3], records[2]]))
    save_copy(project, tmp_path / "far" / "away" / "b.studio")
    with open_project(tmp_path / "far" / "away" / "b.studio") as copy:
        copy.undo()
        assert contents(copy) == list(records)


@pytest.mark.parametrize(
    ("script", "message"),
    [("PRAGMA user_version = 99", "newer"), ("PRAGMA application_id = 7; PRAGMA journal_mode = WAL", "not a Pose")],
)
def test_newer_and_foreign_databases_are_refused_untouched(project, script, message):
    project.close()
    with closing(sqlite3.connect(project.path)) as database:
        database.executescript(script)
    before = project.path.read_bytes()
    with pytest.raises(StudioError, match=message):
        open_project(project.path)
    assert project.path.read_bytes() == before
    assert list(project.path.parent.iterdir()) == [project.path]


def test_other_files_are_refused(project, records, tmp_path):
    for name, content in {"empty": b"", "text": b"hello" * 40, "cut": project.path.read_bytes()[:5000]}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(StudioError, match=name):
            open_project(tmp_path / name)
        assert (tmp_path / name).read_bytes() == content
    with pytest.raises(StudioError, match="missing"):
        open_project(tmp_path / "missing")
    with pytest.raises(StudioError, match="already exists"):
        create_project(tmp_path / "text")


def test_an_edit_that_cannot_be_saved_changes_nothing(project, records):
    with closing(sqlite3.connect(project.path)) as database:
        database.execute("CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'disk full'); END")
    with pytest.raises(StudioError, match="disk full"):
        project.apply(Edit("rename", put=[replace(records[0], name="saw")]))
    project.close()
    with open_project(project.path) as reopened:
        assert contents(project) == contents(reopened) == list(records)
        assert reopened.undoable.title == "fill"


def test_an_edit_of_a_large_project_writes_a_few_pages(project, records):
    labels = [Label(f"photo {number % 1000}", records[0].id) for number in range(5000)]
    project.apply(Edit("import", put=labels))
    before = project.path.read_bytes()
    project.apply(Edit("pose", put=[labels[2500].with_fit(some_fit(2), ())]))
    after = project.path.read_bytes()
    assert sum(before[at : at + 4096] != after[at : at + 4096] for at in range(0, len(after), 4096)) < 20


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=20)))
def test_a_packed_mask_unpacks_to_itself(mask):
    packed = PackedMask.pack(mask)
    assert np.array_equal(packed.unpack(*mask.shape[::-1]), mask) if mask.any() else packed is None
