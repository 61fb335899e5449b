"""A second look at a spot, centred, at the size that the network knows best, and turned several ways."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch.nn import functional

from studio.alignment.view import Sighting
from studio.detection.network import BLANK, MASK_SIDE, DetectorNetwork
from studio.detection.points import control_points
from studio.detection.spotting import Spot, spot_at
from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pnp import best_pose
from studio.geometry.pose import Pose, about_centre, looking_along, nearest_rotation
from studio.learning.trunk import STRIDE
from studio.pose.ranking import agreeing

SIDE, RADIUS = 96, 37.0
"""Of the close-up, and of the object in it, in pixels."""
CRUMB = 0.15
"""Pieces of mask that are smaller than this share of the largest are dropped."""
NEAR_MIDDLE = 2
"""In cells: how far from the middle the object's centre is looked for."""


@dataclass(frozen=True, eq=False)
class Detection:
    index: int
    score: float
    """From 0 to 1."""
    mask: Mask
    starts: Pose
    """A stack of `camera_from_object`, likeliest first."""


def pose_of(spot: Spot, mesh: Mesh, camera: Camera) -> Pose:
    """PnP on the control points gives the rotation. The network's own centre and size are surer than their spread."""
    solved, (direction, angle) = best_pose(control_points(mesh.bounds), spot.points, camera), _cone(spot, camera)
    rotation = solved.rotation if solved else np.eye(3)
    return about_centre(rotation, direction * mesh.radius / np.sin(angle), mesh.centre)


def look_closer(network: DetectorNetwork, pixels: Pixels, camera: Camera, spot: Spot, mesh: Mesh) -> Detection:
    direction, angle = _cone(spot, camera)
    near, nothing = Camera.centred(RADIUS / np.tan(angle), SIDE, SIDE), np.broadcast_to(False, pixels.shape[:2])
    view = Sighting(pixels, camera, nothing).seen_by(near, Pose.from_rotation(looking_along(direction)))
    picture = torch.from_numpy(np.where(view.in_frame[..., None] > 0, view.colours * 255 + 0.5, BLANK).astype(np.uint8))
    cells = network(torch.stack([picture.rot90(turn) for turn in range(4)]))
    first = SIDE // STRIDE // 2 - NEAR_MIDDLE
    spots, poses, logits = [], [], torch.zeros(())
    for turn in range(4):
        middle = cells.logits[turn, first:-first, first:-first, spot.index]
        row, column = divmod(int(middle.argmax()), len(middle))
        spots.append(spot_at(cells, turn, first + row, first + column, spot.index))
        spin = np.linalg.matrix_power(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]), turn)
        poses.append(Pose.from_rotation(spin) @ pose_of(spots[-1], mesh, near))
        own = functional.pixel_shuffle(cells.mask[turn, :, :, spot.index].permute(2, 0, 1), MASK_SIDE)[0]
        logits = logits + own.rot90(-turn) / 4
    starts = view.view_from_camera.inverse() @ _grouped(Pose.stack(poses), mesh)
    mask = _mask(logits.numpy(), near, view.view_from_camera, camera)
    return Detection(spot.index, float(np.mean([each.score for each in spots])), mask, starts)


def _cone(spot: Spot, camera: Camera) -> tuple[Floats, float]:
    """The direction of the spot's centre, and the angle that its radius spans."""
    middle, *rim = camera.directions(spot.centre + spot.radius * np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]))
    return middle, max(float(np.arccos(np.clip(np.array(rim) @ middle, -1, 1)).mean()), 1e-4)


def _grouped(poses: Pose, mesh: Mesh) -> Pose:
    """The mean of each group of poses that agree, largest first."""
    means = [nearest_rotation(poses.rotation[group].sum(0)) for group in agreeing(poses.rotation)]
    return about_centre(np.array(means), poses.apply(mesh.centre).mean(0), mesh.centre)


def _mask(logits: Floats, near: Camera, near_from_camera: Pose, camera: Camera) -> Mask:
    """In the photo's pixels. Whatever lies outside the object's bounding sphere is another copy."""
    small = near.resized(*logits.shape)
    reach = np.linalg.norm(small.pixel_grid() - [small.cx, small.cy], axis=2) * SIDE / len(logits)
    chances = np.where(reach < 1.2 * RADIUS, 1 / (1 + np.exp(-logits)), 0).astype(np.float32)
    level = min(0.5, 0.6 * float(chances.max()))
    _, pieces, facts, _ = cv2.connectedComponentsWithStats((chances > level).astype(np.uint8))
    areas = np.append(np.inf, facts[1:, cv2.CC_STAT_AREA])
    chances[areas[pieces] < CRUMB * areas[1:].max(initial=0)] = 0
    rim = near_from_camera.inverse().apply(near.rays(Box(0, 0, SIDE - 1, SIDE - 1).corners))
    size, corners = np.array([camera.width, camera.height]), camera.project(rim)
    low = np.floor(corners.min(0)).clip(0, size - 1).astype(int)
    high = np.ceil(corners.max(0)).clip(low + 1, size).astype(int)
    sources = small.warp_from(camera.cropped(*low.tolist(), *(high - low).tolist()), near_from_camera.rotation)
    mask = np.zeros(size[::-1], bool)
    mask[low[1] : high[1], low[0] : high[0]] = cv2.remap(chances, sources, None, cv2.INTER_CUBIC) > level
    return mask
