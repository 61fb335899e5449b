from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from studio.geometry.box import Box
from studio.geometry.pose import Pose, camera_centre
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT
from studio.scanning.following import Glimpse, follow
from studio.scanning.library import Library
from studio.scanning.scan import scan
from studio.scanning.tracker import Tracker
from studio.synthesis import carton
from studio.synthesis.carton import CAMERA

pytest.importorskip("pycolmap")


def turning(count, turn, shift=0.0):
    """The carton turns on the spot before a still camera: its frames and poses."""
    camera_from_table = Pose.stack([carton.walk_round(1).camera_from_table] * count)
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, turn, count), [0, 0, 1])).as_matrix()
    places = np.tile(shift * camera_from_table.rotation[0, 0], (count, 1))
    take = carton.Take(camera_from_table, Pose(turns, places), False)
    return list(carton.film(take)), take.camera_from_carton


def scanned(frames, poses):
    masks = [carton.silhouette(poses[index]) for index in range(len(frames))]
    glimpses = (
        Glimpse(index, frame, CAMERA, Box.around(masks[index]), masks[index]) for index, frame in enumerate(frames)
    )
    return scan(glimpses, SILENT).map


def in_true_frame(mapped, poses):
    found = Pose.stack([each.camera_from_object for each in mapped.keyframes])
    true = poses[np.array([each.frame for each in mapped.keyframes])]
    scale = np.linalg.norm(camera_centre(true).std(0)) / np.linalg.norm(camera_centre(found).std(0))
    return mapped.moved(true[0].inverse() @ Pose(found.rotation[0], scale * found.translation[0]), scale)


@pytest.fixture(scope="module")
def footage():
    return turning(7, 1.5)


@pytest.fixture(scope="module")
def mapped(footage):
    return in_true_frame(scanned(*footage), footage[1])


def test_an_object_that_turns_before_a_still_camera_gives_only_its_own_points(mapped):
    beyond = np.abs(mapped.points - carton.BOUNDS.mean(0)) - np.array(carton.SIDES) / 2
    assert len(mapped.keyframes) == 7
    assert len(mapped.points) > 250
    assert (np.abs(beyond.max(1)) < 0.003).mean() > 0.98


def test_too_little_turn_or_texture_gets_advice(footage):
    with pytest.raises(StudioError, match="Walk around it"):
        scanned(*turning(3, 0.05))
    with pytest.raises(StudioError, match="stickers"):
        scanned([np.full_like(each, 128) for each in footage[0][:3]], footage[1])


def test_the_box_follows_the_object_and_keyframes_follow_its_turn():
    frames, poses = turning(9, 0.5)
    masks = {frame.tobytes(): carton.silhouette(poses[index]) for index, frame in enumerate(frames)}
    still = [(frame, CAMERA) for frame in frames[:1] * 3 + frames]
    glimpses = list(
        follow(still, Box.around(carton.silhouette(poses[0])), lambda pixels, _: masks[pixels.tobytes()], video=True)
    )
    keys = [each.frame for each in glimpses if each.mask is not None]
    assert keys[0] == 0
    assert keys[1] > 3
    assert 2 < len(keys) < 9
    for each in glimpses:
        assert each.box.width == pytest.approx(1.1 * Box.around(masks[each.pixels.tobytes()]).width, rel=0.08)


def test_an_object_is_tracked_lost_and_found_again(mapped, errors):
    (frames, poses), tracker = turning(4, 0.2, 0.02), Tracker(Library({"carton": mapped}))
    for index, frame in enumerate(frames):
        frame[:, :330] = 90 if index == 3 else frame[:, :330]
        (found,) = tracker.update(frame, CAMERA, index / 30)
        assert np.less(errors(found.camera_from_object, poses[index]), (1, 4)).all()
    assert tracker.update(np.ascontiguousarray(frames[0][::-1]), CAMERA, 0.2) == []
    for time, shift in ((0.5, -0.05), (9.0, 0.06)):
        (frame,), pose = turning(1, 0, shift)
        (found,) = tracker.update(frame, CAMERA, time)
        assert errors(found.camera_from_object, pose[0])[1] < 4


@pytest.mark.parametrize(
    "camera", [replace(CAMERA, distortion=(-0.3, 0.1)), replace(CAMERA, fisheye=True).resized(1600, 1200)]
)
def test_a_map_serves_another_camera(mapped, camera, errors):
    (frame,), pose = turning(1, 0, 0.07)
    bent = cv2.remap(frame, CAMERA.warp_from(camera, np.eye(3)), None, cv2.INTER_LINEAR)
    (found,) = Tracker(Library({"carton": mapped})).update(bent, camera)
    degrees, millimetres = errors(found.camera_from_object, pose[0])
    assert degrees < 1
    assert millimetres < 4


def test_several_objects_at_once_and_one_result_for_two_scans_of_one(mapped, footage):
    negative = scanned([255 - each for each in footage[0][:5]], footage[1])
    library = Library({"carton": mapped, "again": mapped, "negative": negative})
    ((left,), _), ((right,), _) = turning(1, 0, -0.08), turning(1, 0, 0.08)
    found = Tracker(library).update(np.hstack([left[:, :320], 255 - right[:, 320:]]), CAMERA)
    assert [(each.name == "negative", each.pixels[:, 0].mean() > 320) for each in found] == [
        (False, False),
        (True, True),
    ]
