import json

import numpy as np
import pytest

from studio.formats.bop import Result, write_results
from studio.geometry.errors import diameter, pose_errors
from studio.geometry.symmetry import Axis, Symmetries
from studio.operations.evaluate import evaluate
from studio.operations.exporting import export
from studio.operations.inputs import load_mesh
from studio.runtime.errors import StudioError


@pytest.fixture
def scored(bench, tmp_path):
    """Scores (image, score, pose) against two bricks in image 0 and one in each of the others."""
    for index, x in ((0, -0.1), (0, 0.1), (1, 0), (2, 0)):
        bench.label(index, x, accepted=True)
    export(bench.project.path, tmp_path / "set", include_open=True)

    def scored(*results, **options):
        write_results(tmp_path / "r.csv", [Result(1, image, 1, score, pose, 0) for image, score, pose in results])
        return evaluate(tmp_path / "set", tmp_path / "r.csv", **options)

    return scored


def test_errors_of_a_known_shift_and_of_a_symmetric_twin(bench):
    mesh = load_mesh(bench.mesh.path, "mm")
    errors = pose_errors(bench.pose(0.01), bench.pose(), mesh, Symmetries(), bench.camera)
    assert errors == pytest.approx((0.01, 4 / 0.98, 0.01, 2 / 0.98 + 2 / 1.02, 0, 0.01, 0.01))
    round_about_z = Symmetries(axes=(Axis((0, 0, 1), (0, 0, 0)),))
    errors = pose_errors(bench.pose(turn=(0, 0, 180)), bench.pose(), mesh, round_about_z, bench.camera)
    assert errors.mssd < 0.001 and errors.add < 1e-9 and np.degrees(errors.angle) < 0.6


def test_the_diameter_of_a_flat_mesh():
    assert diameter(np.array([[0.0, 0, 0], [3, 0, 0], [0, 4, 0], [1, 1, 0], [1, 2, 0]])) == 5


def test_instances_are_matched_and_misses_count(bench, scored):
    pose = bench.pose
    found = scored((0, 0.9, pose(0.09, 3)), (0, 0.8, pose(0.1)), (0, 0.1, pose(-0.1)), (1, 0.95, pose(0.01)))
    assert [(target.score, target.right) for target in found.targets] == [
        (0.9, False),
        (0.8, True),
        (0.95, True),
        (None, False),
    ]
    # 10 mm is 8% of the diameter, and 4.08 pixels here are 16.3 in a picture 640 wide.
    expected = {"targets": 4, "missed": 1, "mssd": 47.5, "mspd": 42.5, "ar": 45, "add": 50, "projection": 50}
    assert {key: found.overall[key] for key in expected} == pytest.approx(expected)
    assert found.overall["auroc"] == 0.5 and found.objects == {1: found.overall}


def test_no_results_are_all_misses(scored):
    found = scored()
    assert json.loads(json.dumps(found.to_json(), allow_nan=False))["all"]["median_mm"] is None
    assert (found.overall["ar"], found.overall["missed"]) == (0, 4)


def test_where_targets_come_from(scored, tmp_path):
    (tmp_path / "set/test_targets_bop19.json").unlink()
    assert len(scored().targets) == 4
    (tmp_path / "set/detections.json").write_text(json.dumps([{"scene_id": 1, "image_id": 0, "category_id": 1}] * 2))
    assert [target.image_id for target in scored().targets] == [0, 0]
    (tmp_path / "t.json").write_text(json.dumps([{"scene_id": 1, "im_id": 2, "obj_id": 1, "inst_count": 2}]))
    with pytest.raises(StudioError, match=r"t\.json asks for 2 .* has 1"):
        scored(targets=tmp_path / "t.json")
