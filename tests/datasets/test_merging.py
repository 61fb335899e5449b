import shutil
from dataclasses import replace

import pytest

from studio.geometry.symmetry import Axis, Symmetries
from studio.operations import files, projects
from studio.operations.merging import merge, take_theirs


@pytest.fixture
def other(bench, tmp_path):
    """A second annotator's copy of the whole folder, made when each photo had one proposal."""
    for index in range(3):
        bench.label(index)
    shutil.copytree(bench.folder, tmp_path / "theirs", ignore=shutil.ignore_patterns(".*"))
    with projects.open_project(tmp_path / "theirs/bench.studio") as project:
        yield type(bench)(project)


def merged(bench, other):
    report = merge(bench.project, other.project.path)
    return report.added, report.updated, len(report.conflicts)


def contents(bench):
    return [dict(table) for table in vars(bench.project.document).values()]


def test_one_sided_changes_merge_in_one_step_and_only_once(bench, other):
    bench.mark(0)
    other.remove(other.labels(1)[0])
    added = other.label(1, 0.15)
    other.mark(1)
    bench.remove(bench.labels(2)[0])
    before = contents(bench)
    assert merged(bench, other) == (1, 2, 0)
    assert [bench.photo(index).status for index in range(3)] == ["complete", "complete", "open"]
    assert bench.labels(1) == [replace(added, accepted=True)] and bench.labels(2) == []
    assert bench.photo(1).path.is_relative_to(bench.folder)
    assert merged(bench, other) == (0, 0, 0)
    bench.project.undo()
    assert contents(bench) == before
    assert merged(bench, other) == (1, 2, 0)
    assert merged(other, bench) == (0, 3, 0)
    assert contents(other)[3] == contents(bench)[3]
    other.put(other.labels(1)[0], camera_from_object=other.pose(0.1))
    assert merged(bench, other) == (0, 1, 0)


def test_relinking_is_no_change(bench, other):
    (other.folder / "photos").rename(other.folder / "moved")
    assert files.relink(other.project, other.folder) == 3
    bench.mark(0, "skipped")
    bench.mark(1)
    assert merged(other, bench) == (0, 3, 0)
    assert other.photo().status == "skipped" and other.photo().path.is_file()


def test_what_both_added_is_one(bench, other):
    half_turn = Symmetries.from_folds([(Axis((0, 0, 1), (0, 0, 0)), 2)])
    for side, turn in ((bench, 0), (other, 180)):
        projects.set_symmetries(side.project, side.mesh, half_turn)
        projects.add_mesh(side.project, side.write_mesh("cube.ply", (9, 9, 9)), "mm")
        side.add_photo("photos/new.png", 7)
        side.add_photo("photos/namesake.png", turn)
        side.label(3, 0.001 * bool(turn), 1, (0, 0, turn))
    other.mark(3)
    assert merged(bench, other) == (1, 2, 0)
    assert [len(table) for table in contents(bench)][:4] == [2, 1, 6, 4]
    assert bench.photo(3).status == "complete" and bench.labels(3)[0].accepted


def test_in_a_conflict_ours_stays_and_theirs_can_be_taken(bench, other):
    for side, angle in ((bench, 20), (other, -20)):
        side.put(side.labels(0)[0], camera_from_object=side.pose(turn=(0, angle, 0)), by_hand=True)
        side.label(0, 0.15, 1, (0, angle, 0))
    bench.remove(bench.labels(1)[0])
    other.mark(1)
    other.remove(other.labels(2)[0])
    bench.mark(2)
    before = contents(bench)
    conflicts = merge(bench.project, other.project.path).conflicts
    assert contents(bench) == before
    assert sorted(each.photo_id for each in conflicts) == [bench.photo(index).id for index in (0, 0, 1, 2)]
    assert "A label of brick in 0.png has a different pose in their copy." in [each.description for each in conflicts]
    for conflict in conflicts:
        take_theirs(bench.project, conflict)
    assert contents(bench)[3] == contents(other)[3]
    assert merged(bench, other)[2] == 0


def test_removing_a_photo_loses_none_of_the_other_sides_work(bench, other):
    ids = [bench.photo(index).id for index in range(3)]
    bench.label(0, 0.15)
    theirs = other.label(1, 0.15)
    projects.remove_photo(bench.project, bench.photo(1))
    for index in (2, 0):
        projects.remove_photo(other.project, other.photo(index))
    conflicts = merge(bench.project, other.project.path).conflicts
    assert list(bench.project.document.photos) == ids[:1] and len(bench.labels()) == 2
    assert [each.photo_id for each in conflicts] == ids[:2]
    for conflict in conflicts:
        take_theirs(bench.project, conflict)
    assert list(bench.project.document.photos) == [ids[1]] and contents(bench)[3] == {theirs.id: theirs}


def test_a_pose_found_with_another_camera_becomes_a_proposal(bench, other):
    for changer, labeller, index in ((bench, other, 0), (other, bench, 1)):
        projects.set_camera(changer.project, [changer.photo(index).id], replace(bench.camera, fx=450), "typed in")
        labeller.label(index, 0.15, accepted=True)
    assert merged(bench, other)[2] == 0
    for index in (0, 1):
        assert bench.project.document.camera_of(bench.photo(index)).camera.fx == 450
        assert bench.labels(index)[1].camera_from_object and not bench.labels(index)[1].accepted
