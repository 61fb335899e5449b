import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from studio.alignment.placement import Placement
from studio.geometry.box import Box
from studio.geometry.cuboid import cuboid
from studio.geometry.pose import Pose, about_centre, looking_along
from studio.pose.result import Fit
from studio.pose.standing import judged_on, settled
from studio.pose.support import Support, SupportCue, find_support, stances_of
from studio.segmentation.crop import Crop

BRICK = cuboid((0.1, 0.07, 0.05))
CAMERA_FROM_TABLE = about_centre(looking_along(np.array([0, 1, -0.7]), (0, 0, -1)), np.array([0, 0, 1]), np.zeros(3))
TABLE = Support(CAMERA_FROM_TABLE.rotation[:, 2], CAMERA_FROM_TABLE.rotation[:, 2] @ CAMERA_FROM_TABLE.translation)


def standing(count, generator):
    turns = Rotation.from_rotvec(np.outer(generator.uniform(0, 7, count), [0, 0, 1])).as_matrix()
    return CAMERA_FROM_TABLE @ Pose(turns, np.pad(generator.uniform(-0.3, 0.3, (count, 2)), ((0, 0), (0, 1))))


def test_a_brick_stands_on_six_sides():
    assert np.sort(stances_of(BRICK).heights) == pytest.approx(np.repeat([0.025, 0.035, 0.05], 2), abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_table_is_found_among_noisy_and_wrong_poses_and_not_among_floating_ones(seed):
    generator = np.random.default_rng(seed)
    steps = generator.normal(0, [0.03] * 3 + [0.002, 0.002, 0.01], (5, 6))
    noisy = Placement(standing(5, generator), BRICK.centre).moved(steps).camera_from_object
    floating = Pose(
        Rotation.random(5, rng=generator).as_matrix(), generator.uniform([-0.3, -0.3, 0.6], [0.3, 0.3, 1.5], (5, 3))
    )
    found = find_support([(BRICK, each, 0.8) for each in (*noisy, *floating[:2])])
    assert np.degrees(np.linalg.norm(found.up - TABLE.up)) < 2.5
    assert found.up @ CAMERA_FROM_TABLE.translation == pytest.approx(found.level, abs=0.01)
    assert find_support([(BRICK, each, 0.8) for each in floating]) is None
    assert find_support([(BRICK, each, 0.8) for each in noisy[:2]]) is None


def test_the_cue_agrees_with_differences():
    generator = np.random.default_rng(0)
    cue = SupportCue(TABLE, stances_of(BRICK), np.array([2.0, 3.0]))
    placement = Placement(standing(4, generator), BRICK.centre).moved(generator.normal(0, 0.02, (4, 6)))
    for direction in generator.normal(size=(6, 4, 6)):
        above, below = (cue.evaluate(placement.moved(step * direction)).cost for step in (1e-7, -1e-7))
        assert (above - below) / 2e-7 == pytest.approx((cue.evaluate(placement).gradient * direction).sum(1), rel=1e-4)


def test_distances_move_halfway_to_the_table_unless_the_object_is_raised():
    truth, shares = standing(5, np.random.default_rng(0)), np.array([0.02, -0.02, 0.015, -0.01, -0.25])
    centres = truth.apply(BRICK.centre)
    moved = settled(
        TABLE, [(BRICK, each) for each in Pose(truth.rotation, truth.translation + shares[:, None] * centres)]
    )
    left = np.array([each.apply(BRICK.centre)[2] for each in moved]) / centres[:, 2] - 1
    assert left == pytest.approx(shares * [0.5, 0.5, 0.5, 0.5, 1], abs=1e-3)


def test_among_exact_poses_a_thin_mat_is_not_taken_for_an_error():
    poses = list(standing(4, np.random.default_rng(0)))
    poses[3] = Pose(poses[3].rotation, poses[3].translation + 0.003 * TABLE.up)
    for before, after in zip(poses, settled(TABLE, [(BRICK, each) for each in poses]), strict=True):
        assert after.translation == pytest.approx(before.translation, abs=1e-5)


def test_standing_raises_a_confidence_and_leaning_or_floating_lowers_it():
    start = Placement(standing(1, np.random.default_rng(0)), BRICK.centre)

    def judged(confidence, step=(0, 0, 0, 0, 0, 0)):
        return judged_on(
            TABLE, BRICK, [Fit(start.moved(np.array([step], float)).camera_from_object[0], confidence, 1, 0)]
        )[0]

    assert judged(0.6).confidence > 0.8 > 0.7 > judged(0.6, (0.4, 0, 0, 0, 0, 0)).confidence
    assert judged(0.6, (0, 0, 0, 0, -0.05, 0)).confidence < 0.6
    assert 0.1 < judged(0.1).confidence < judged(0.49).confidence < 0.5
    assert judged(0).confidence == 0 and judged(0.005).confidence < 0.25
    assert judged(0.99, (0.4, 0, 0, 0, -0.2, 0)).confidence > 0.5


def test_only_neighbouring_boxes_share_a_crop():
    boxes = [Box(20, 20, 60, 60), Box(500, 380, 50, 70), Box(150, 90, 70, 50)]
    first, second, third = crops = Crop.shared(boxes, 640, 480)
    assert first == third != second == Crop.around(boxes[1].corners, 640, 480)
    assert all(crop.holds(box.corners) for crop, box in zip(crops, boxes, strict=True))
