import shutil
from dataclasses import replace

import pytest

from studio.calibration.board import Board
from studio.calibration.result import Calibration, Parameter
from studio.geometry.box import Box
from studio.operations import projects
from studio.operations.calibrating import store_calibration
from studio.operations.merging import merge, take_theirs
from studio.project.document import RECORD_TYPES
from studio.project.records import LineRecord, TargetRecord
from studio.segmentation.prompt import Prompt

EDGE = ((1.0, 2.0), (90.0, 3.0))


@pytest.fixture
def other(bench, tmp_path):
    """A copy made when photo 0 had a board and an edge, and a camera calibrated from them."""
    bench.put(TargetRecord(bench.photo().id, Board(9, 6)))
    bench.put(LineRecord(bench.photo().id, EDGE))
    calibrate(bench, 0, 410)
    shutil.copytree(bench.folder, tmp_path / "theirs", ignore=shutil.ignore_patterns(".*"))
    with projects.open_project(tmp_path / "theirs/bench.studio") as project:
        yield type(bench)(project)


def calibrate(side, index, focal):
    parameters = (Parameter("fx", focal, (focal - 1, focal + 1), True),)
    made = Calibration(replace(side.camera, fx=focal), parameters, True, "Good.", (), 0.1, (), ())
    return store_calibration(side.project, [side.photo(index).id], made)


def whole(side):
    document = side.project.document
    for record in (each for table in vars(document).values() for each in table.values()):
        assert all(document.find(*link) for link in record.links({**record.parents, **record.uses})), record
    return document


def merged(bench, other):
    conflicts = merge(bench.project, other.project.path).conflicts
    whole(bench)
    return conflicts


def test_every_id_field_is_declared_and_tables_come_after_what_they_need():
    for place, kind in enumerate(RECORD_TYPES.values()):
        links = {**kind.parents, **kind.uses}
        ids = {name for name, hint in kind.__annotations__.items() if name.endswith("_id") and "str" in str(hint)}
        assert ids == set(links) and set(links.values()) <= set(list(RECORD_TYPES)[:place]) and kind.noun


def test_marks_and_calibrations_follow_photos_and_meshes_that_both_added(bench, other):
    for side in (bench, other):
        cube = projects.add_mesh(side.project, side.write_mesh("cube.ply", (9, 9, 9)), "mm")
        side.add_photo("photos/new.png", 7)
        side.put(TargetRecord(side.photo(3).id, Board(9, 6)))
    target = other.put(TargetRecord(other.photo(3).id, mesh_id=cube.id, prompt=Prompt(Box(1, 1, 9, 9))))
    line = other.put(LineRecord(other.photo(3).id, EDGE))
    camera = calibrate(other, 3, 400)
    other.remove(other.project.document.lines.owned_by(other.photo().id)[0])
    merged(bench, other)
    document, photo = bench.project.document, bench.photo(3)
    assert len(document.photos) == 4 and len(document.targets) == 3
    assert document.targets[target.id] == replace(target, photo_id=photo.id, mesh_id=list(document.meshes)[1])
    assert list(document.lines.values()) == [replace(line, photo_id=photo.id)]
    assert document.cameras[camera.id] == replace(camera, calibrated_on=(photo.id,))
    again = merge(bench.project, other.project.path)
    assert (again.added, again.updated) == (0, 0)


def test_marks_that_differ_are_a_conflict(bench, other):
    for side, size in ((bench, 0.02), (other, 0.03)):
        side.put(side.project.document.targets.owned_by(side.photo().id)[0], board=Board(9, 6, size))
        side.put(TargetRecord(side.photo(1).id, mesh_id=side.mesh.id, prompt=Prompt(Box(size, 1, 50, 50))))
    conflicts = merged(bench, other)
    assert [each.description for each in conflicts] == [
        "A calibration target in 0.png differs between the two copies.",
        "A calibration target of brick in 1.png differs between the two copies.",
    ]
    for conflict in conflicts:
        take_theirs(bench.project, conflict)
    assert dict(whole(bench).targets) == dict(whole(other).targets) and not merged(bench, other)


def test_a_removal_loses_no_marks_of_the_other_side(bench, other):
    first, second = bench.photo(0), bench.photo(1)
    ours, theirs = bench.put(LineRecord(first.id, EDGE[::-1])), other.put(LineRecord(second.id, EDGE))
    projects.remove_photo(other.project, other.photo(0))
    projects.remove_photo(bench.project, second)
    conflicts = merged(bench, other)
    assert [each.photo_id for each in conflicts] == [first.id, second.id]
    assert ours.id in whole(bench).lines and len(whole(bench).lines) == 2 and len(whole(bench).targets) == 1
    for conflict in conflicts:
        take_theirs(bench.project, conflict)
    assert list(whole(bench).lines) == [theirs.id] and not whole(bench).targets


@pytest.mark.parametrize("we_recalibrate", [True, False])
def test_a_camera_that_one_side_replaced_stays_if_the_other_uses_it(bench, other, we_recalibrate):
    changer, user = (bench, other) if we_recalibrate else (other, bench)
    old = bench.photo().camera_id
    user.put(user.photo(1), camera_id=old)
    new = calibrate(changer, 0, 420)
    assert old not in changer.project.document.cameras and not merged(bench, other)
    assert [bench.photo(index).camera_id for index in (0, 1)] == [new.id, old]
    assert merge(bench.project, other.project.path).updated == 0
