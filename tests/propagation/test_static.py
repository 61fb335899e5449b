import json
import sys

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from studio.alignment.joint import ScaledPlacement, ScalePrior, ViewCues
from studio.alignment.pairs import PairCue
from studio.alignment.placement import Placement
from studio.cli.propagate import commands
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, looking_along
from studio.geometry.symmetry import Symmetries
from studio.operations.projects import read_document
from studio.operations.propagate import propagate
from studio.propagation.cameras import Scene, recover_cameras
from studio.propagation.glance import glance_at
from studio.propagation.scale import sweep_scale
from studio.propagation.shots import Seed, Shot, Subject
from studio.propagation.static import propagate_seeds
from studio.rendering.model import Model
from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.progress import SILENT, Progress


def turned(degrees, translation=(0, 0, 0)):
    return Pose(Rotation.from_euler("z", degrees, degrees=True).as_matrix(), np.array(translation, float))


PLAIN, PRINTED = turned(20, (0.02, -0.05, 0)), turned(-30, (-0.03, 0.08, 0))
CAMERAS = [
    Pose(looking_along(np.array([np.sin(angle), np.cos(angle), -0.65]), (0, 0, -1)), np.array([0, 0, 0.55]))
    for angle in np.radians(np.arange(-30, 31, 12))
]


@pytest.fixture(scope="module")
def pictures(stage):
    return [stage.photo(camera, [(stage.plain, PLAIN), (stage.printed, PRINTED)]) for camera in CAMERAS]


@pytest.fixture(scope="module")
def shots(stage, pictures):
    return [Shot(str(index), stage.camera, pixels.copy) for index, pixels in enumerate(pictures)]


@pytest.fixture(scope="module")
def scenes(shots):
    return recover_cameras(shots, SILENT)


@pytest.fixture(scope="module")
def box(stage):
    return Subject("box", Model(stage.bare), Symmetries((turned(180),)))


def test_one_label_reaches_every_photo_that_fits(stage, pictures, tmp_path, capfd):
    blank = np.full_like(pictures[0], 90)
    path, ids, (seed,) = stage.project(tmp_path, [*pictures, blank], [(1, CAMERAS[1] @ PRINTED)])
    result = json.loads(CliRunner().invoke(commands, ["propagate", str(path), "--json"]).stdout)
    assert (result["proposed"], result["doubtful"]) == (len(pictures) - 1, 0)
    assert len(result["notes"]) == 1 and "frame6.png" in result["notes"][0]
    assert capfd.readouterr() == ("", "")
    labels = read_document(path).labels
    assert labels.owned_by(ids[1]) == [seed]
    for photo_id, camera in zip(ids, CAMERAS, strict=False):
        (label,) = labels.owned_by(photo_id)
        assert stage.pixels_off(label.camera_from_object, camera @ PRINTED) < 1.5
        if label != seed:
            corners = stage.camera.project((camera @ PRINTED).apply(stage.bare.hull))
            assert label.mask.box.corners[[0, 2]] == pytest.approx(np.array([corners.min(0), corners.max(0)]), abs=3)
            assert not label.protected and label.fit


def test_a_plain_object_gives_the_scale(stage, shots, scenes, box):
    truth = np.linalg.norm((CAMERAS[5] @ CAMERAS[0].inverse()).translation)
    glance = glance_at(box.model, shots[0].read(), stage.camera, CAMERAS[0] @ PLAIN, 128)
    scale = sweep_scale(scenes[0], shots[0], glance)
    assert scale * np.linalg.norm(scenes[0].motion(shots[5], shots[0]).translation) == pytest.approx(truth, rel=0.02)


def test_the_other_views_correct_a_rough_label(stage, shots, scenes, box):
    truth = CAMERAS[2] @ PLAIN
    rough = Pose(truth.rotation, truth.translation * 1.03) @ turned(3)
    assert stage.pixels_off(rough, truth) > 3
    proposals = list(propagate_seeds(shots, scenes, [Seed(shots[2], box, rough)], [], SILENT))
    assert len(proposals) == 5
    for proposal in proposals:
        assert stage.pixels_off(proposal.fit.camera_from_object, CAMERAS[int(proposal.shot.name)] @ PLAIN) < 1


def test_copies_are_told_apart_and_hide_one_another(stage, shots, scenes, box):
    placed = (0, PLAIN), (3, PRINTED), (5, PLAIN @ turned(180))
    seeds, notes = [Seed(shots[index], box, CAMERAS[index] @ pose) for index, pose in placed], []
    proposals = list(propagate_seeds(shots, scenes, seeds, notes, SILENT))
    assert [sum(proposal.shot is shot for proposal in proposals) for shot in shots] == [1, 2, 2, 1, 2, 1]
    assert not notes
    cover = np.zeros((stage.camera.height, stage.camera.width), int)
    for patch in (proposal.visible for proposal in proposals if proposal.shot is shots[2]):
        cover[patch.top :, patch.left :][: patch.mask.shape[0], : patch.mask.shape[1]] += patch.mask
    assert np.count_nonzero(cover == 2) < 20


def test_a_label_on_nothing_is_doubted(shots, scenes, box):
    placed = PRINTED, turned(0, (0.15, 0.1, 0))
    seeds, notes = [Seed(shots[2], box, CAMERAS[2] @ pose) for pose in placed], []
    confidences = [proposal.fit.confidence for proposal in propagate_seeds(shots, scenes, seeds, notes, SILENT)]
    assert min(confidences[::2]) > 0.5 > max(confidences[1::2])
    assert "do not bear out" in notes[0]


def test_turning_on_the_spot_is_refused(stage, tmp_path):
    turns = [Pose.from_rotation(Rotation.from_euler("y", angle).as_matrix()) @ CAMERAS[0] for angle in (0, 0.06, 0.12)]
    pictures = [stage.photo(camera, [(stage.printed, PRINTED)]) for camera in turns]
    with pytest.raises(StudioError, match="parallax"):
        propagate(stage.project(tmp_path, pictures, [(0, turns[0] @ PRINTED)])[0])


def test_what_is_missing_is_named(stage, pictures, tmp_path, monkeypatch):
    path, ids, _ = stage.project(tmp_path, pictures[:3], [(0, CAMERAS[0] @ PLAIN)])
    with pytest.raises(StudioError, match="accept a pose"):
        propagate(path, photo_ids=ids[1:])
    with pytest.raises(StudioError, match="two or more"):
        propagate(path, photo_ids=ids[:1])
    monkeypatch.setitem(sys.modules, "pycolmap", None)
    with pytest.raises(StudioError, match=r'pip install "\.\[propagate\]"'):
        propagate(path)


def test_groups_of_photos_that_overlap_or_have_no_label(shots, scenes, box):
    whole = scenes[0]
    parts = [
        Scene({shot: whole.camera_from_world[shot] for shot in part}, whole.points_in_camera)
        for part in (shots[:3], shots[1:4], shots[3:])
    ]
    notes = []
    proposals = propagate_seeds(shots, parts, [Seed(shots[1], box, CAMERAS[1] @ PRINTED)], notes, SILENT)
    assert [proposal.shot.name for proposal in proposals] == ["0", "2", "3"]
    assert len(notes) == 1 and notes[0].startswith("4, 5 fit together")


@pytest.mark.parametrize("moment", ["Matching", "Recovering"])
def test_it_can_be_cancelled(shots, moment):
    class Cancelling(Progress):
        def report(self, stage, fraction=None):
            if stage.startswith(moment) and (fraction or moment == "Matching"):
                raise Cancelled

    with pytest.raises(Cancelled):
        recover_cameras(shots[:3], Cancelling())


def test_the_joint_gradient_matches_finite_differences(stage):
    start = ScaledPlacement(Placement(Pose.stack([CAMERAS[0]]), np.array([0.01, 0, 0.02])), np.array([1.1]))
    pairs = PairCue(stage.bare.hull, (CAMERAS[4] @ PLAIN).apply(stage.bare.hull), 0.01)
    for cue in ViewCues(CAMERAS[4] @ CAMERAS[0].inverse(), [pairs]), ScalePrior(np.array([0.9]), 0.1):
        costs = [[cue.evaluate(start.moved(sign * step[None])).cost[0] for sign in (1e-6, -1e-6)] for step in np.eye(7)]
        assert cue.evaluate(start).gradient[0] == pytest.approx(np.subtract(*np.transpose(costs)) / 2e-6, rel=1e-4)


def test_cameras_are_recovered_through_a_fisheye(stage, pictures, errors):
    pytest.importorskip("pycolmap")
    lens = Camera(440, 440, 160, 150, 400, 300, (0.05, -0.01), fisheye=True)
    turn = Pose.from_rotation(Rotation.from_euler("y", 5, degrees=True).as_matrix())
    sources = stage.camera.warp_from(lens, turn.rotation.T)
    shots = [Shot(str(i), lens, cv2.remap(pictures[i], sources, None, cv2.INTER_CUBIC).copy) for i in range(3)]
    (scene,) = recover_cameras(shots, SILENT)
    truth = turn @ CAMERAS[2] @ (turn @ CAMERAS[0]).inverse()
    assert errors(scene.motion(shots[2], shots[0]), truth)[0] < 0.3
