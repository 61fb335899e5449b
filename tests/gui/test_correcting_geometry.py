"""The gizmo, picking and typed values, with no window."""

from itertools import product

import cv2
import numpy as np
import pytest

from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, looking_along, rotation_angle
from studio.geometry.symmetry import Axis, Symmetries
from studio.gui import scene
from studio.gui.gizmo import Gizmo, Handle, shifted
from studio.gui.shapes import Shape
from studio.gui.stage import Viewpoint
from studio.gui.state.moving import typed_pose
from studio.runtime.errors import StudioError

CAMERA = Camera(800, 800, 330, 250, 640, 480, (-0.1, 0.02))
POSE = Pose(cv2.Rodrigues(np.array([0.9, -0.6, 0.3]))[0], np.array([0.05, -0.03, 0.8]))
CENTRE = np.array([0.03, 0.01, -0.02])
SIDE = looking_along(np.array([-1, 0.3, 0.4]))
VIEWPOINTS = Viewpoint(CAMERA), Viewpoint(Camera.centred(900, 400, 500), Pose(SIDE, [0, 0, 1.5] - SIDE @ [0, 0, 0.8]))


@pytest.fixture(params=VIEWPOINTS, ids=["photo", "3d"])
def gizmo(request):
    return Gizmo(request.param, POSE, CENTRE, 0.08)


def test_a_move_follows_the_pointer(gizmo):
    pose = gizmo.dragged(Handle.MOVE, (100, 100), (140, 75))
    assert np.allclose(gizmo.viewpoint.project(pose.apply(CENTRE)) - gizmo.middle, [40, -25])
    assert np.array_equal(pose.rotation, POSE.rotation)


def test_the_depth_knob_leads_away_along_the_line_of_sight(gizmo):
    assert gizmo.handle_at(gizmo.depth_knob) is Handle.DEPTH
    place = gizmo.dragged(Handle.DEPTH, gizmo.middle, gizmo.depth_knob).apply(CENTRE)
    assert np.allclose(CAMERA.project(place), CAMERA.project(POSE.apply(CENTRE)))
    assert place[2] > POSE.apply(CENTRE)[2]


@pytest.mark.parametrize("handle", [Handle.X, Handle.Y, Handle.Z])
def test_a_ring_turns_the_object_about_its_axis_and_with_the_pointer(gizmo, handle):
    start, end = gizmo.ring(handle)[[16, 20]]
    pose = gizmo.dragged(handle, start, end)
    assert np.allclose(pose.apply(CENTRE), POSE.apply(CENTRE))
    assert np.allclose(pose.rotation[:, handle.value], POSE.rotation[:, handle.value])
    assert np.degrees(rotation_angle(pose.rotation, POSE.rotation)) == pytest.approx(20, abs=0.5)
    nearest = POSE.inverse().apply(gizmo.viewpoint.eye_from_camera.inverse().translation) * 0.05 + CENTRE * 0.95
    moved = gizmo.viewpoint.project(pose.apply(nearest)) - gizmo.viewpoint.project(POSE.apply(nearest))
    assert moved @ (end - start) > 0


def test_rings_seen_edge_on_and_face_on_still_work():
    gizmo = Gizmo(Viewpoint(CAMERA), Pose(np.eye(3), np.array([0, 0, 1.0])), np.zeros(3), 0.08)
    assert gizmo.handle_at(gizmo.middle + np.array([30, 0])) is Handle.Y
    assert gizmo.dragged(Handle.Y, (0, 0), (10, 0)).apply(np.array([0, 0, -0.1]))[0] > 0
    assert np.allclose(np.linalg.norm(gizmo.ring(Handle.Z) - gizmo.middle, axis=1), gizmo.size)
    assert gizmo.handle_at((0, 0)) is None


def test_no_step_towards_the_camera_passes_it():
    assert shifted(POSE, CENTRE, np.array([0, 0, -5.0])).apply(CENTRE)[2] > 0


def test_a_viewpoint_is_recovered_from_its_projection():
    camera, eye_from_camera, _ = VIEWPOINTS[1]
    found = Viewpoint.of_projection(0.3 * camera.matrix @ eye_from_camera.matrix[:3], camera.width, camera.height)
    assert np.allclose(found.eye_from_camera.matrix, eye_from_camera.matrix)
    assert np.allclose(found.camera.matrix, camera.matrix)


def test_picking_finds_the_nearest_face_of_the_full_mesh():
    cells = 150
    x, y = np.mgrid[: cells + 1, : cells + 1].reshape(2, -1)
    first = np.arange(len(x)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = np.concatenate([first + np.array(corners) for corners in ([0, 1, cells + 1], [1, cells + 2, cells + 1])])
    ridged = np.column_stack([x, y, x % 2]) / 1000
    shape = Shape.of(Mesh((Part(ridged + np.array([0, 0, 0.05]), faces), Part(ridged, faces))))
    for (column, height), start in product([(0.0405, 0.0005), (0.04175, 0.00025)], (-1, 1)):
        found = shape.pick(np.array([column, 0.0702, start]), np.array([0, 0, -start]))
        assert np.allclose(found, [column, 0.0702, height + 0.05 * (start > 0)], atol=1e-6)
    assert shape.pick(np.array([0.04, 0.07, 1]), np.array([0, 0, 1.0])) is None


def test_typed_values_take_a_decimal_comma_and_leave_the_rest_unrounded():
    pose = typed_pose([None, "−12,5", None, None, None, None], POSE)
    assert np.allclose(pose.translation, [0.05, -0.0125, 0.8]) and pose.rotation is POSE.rotation
    assert np.allclose(typed_pose([None, None, None, "0", "0", "90"], POSE).rotation[:, 0], [0, 1, 0])
    for text in ("", "nan", "1,2,3", "1e99"):
        with pytest.raises(StudioError, match="not a number"):
            typed_pose([text, *[None] * 5], POSE)


def test_each_symmetry_axis_is_drawn_once_and_where_it_lies():
    turns = Axis((0, 0, 1), (0.1, 0.2, 0)).turns(np.radians([90, 180, 270]))
    symmetries = Symmetries((turns[0], turns[1], turns[2]), (Axis((1, 0, 0), (5, 0.2, 0.3)),))
    solid, dashed = scene.symmetry_lines(symmetries, np.array([0.1, 0.2, 0.3]), 1)
    assert np.allclose(solid, [[-0.9, 0.2, 0.3], [1.1, 0.2, 0.3]])
    assert len(dashed) == scene.DASH_ENDS and np.allclose(dashed[:, :2], [0.1, 0.2])
