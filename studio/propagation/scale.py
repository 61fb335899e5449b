"""The size of a reconstruction, in metres per unit, from an object of known size in one of its photos."""

from collections.abc import Sequence

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import rotation_angle
from studio.propagation.cameras import Scene
from studio.propagation.glance import Glance, glance_at
from studio.propagation.shots import Seed, Shot, small_copy

SIZE = 128
FEWEST_POINTS = 12
SAME_SCALE = 0.03
"""Between logarithms."""
VIEWS, SAMPLES, SIDE = 8, 600, 800
SIMILAR_VIEW = np.radians(50)
SAME_COLOUR = 20.0
"""Out of 255."""
LEAST_PEAK = 0.05
"""By what share of the samples the best scale must beat the usual one."""


def find_scale(scene: Scene, seeds: Sequence[Seed]) -> float | None:
    """None if the photos do not tell. The seeds' shots must be in the scene."""
    glances = {
        seed: glance
        for seed in seeds[:: len(seeds) // VIEWS + 1]
        if (glance := glance_at(seed.subject.model, seed.shot.read(), seed.shot.camera, seed.camera_from_object, SIZE))
    }
    ratios = [_depth_ratios(glance, scene.points_in_camera[seed.shot]) for seed, glance in glances.items()]
    logarithms = np.log(np.concatenate([[], *ratios]))
    alike = np.abs(logarithms[:, None] - logarithms) < SAME_SCALE
    # Points on something in front of the object, or seen through it, give other ratios.
    if alike.sum(1).max(initial=0) >= max(FEWEST_POINTS, len(logarithms) / 2):
        return float(np.exp(np.median(logarithms[alike[alike.sum(1).argmax()]])))
    swept = [scale for seed, glance in glances.items() if (scale := sweep_scale(scene, seed.shot, glance))]
    return sorted(swept)[len(swept) // 2] if swept else None


def sweep_scale(scene: Scene, shot: Shot, glance: Glance) -> float | None:
    """The scale at which the object's pixels in `shot` land on the same colours in other photos.

    This needs no feature on the object: at a wrong scale, a plain object's pixels land beside it.
    """
    rows, columns = np.nonzero(cv2.erode(glance.visible.astype(np.uint8), np.ones((3, 3))))
    if not len(rows):
        return None
    chosen = np.linspace(0, len(rows) - 1, SAMPLES).astype(int)
    rows, columns = rows[chosen], columns[chosen]
    points = glance.camera_from_object.apply(glance.points_in_object(np.column_stack([columns, rows]).astype(float)))
    colours = 255 * glance.view.colours[rows, columns]
    # The object may be well in front of all that has features, but hardly behind it.
    near, far = np.percentile(scene.points_in_camera[shot][:, 2], [5, 95]) * [0.2, 2]
    scales = np.median(points[:, 2]) / np.exp(np.arange(np.log(near), np.log(far), 0.005))
    shares = []
    for other in _helpful(scene, shot):
        motion = scene.motion(other, shot)
        moved = points @ motion.rotation.T + scales[:, None, None] * motion.translation
        shares.append(_same_colour(moved, colours, *small_copy(other.read(), other.camera, SIDE)).mean(1))
    share = np.mean(shares, axis=0)
    best = int(share.argmax())
    distinct = share[best] - max(np.median(share), share[0], share[-1]) > LEAST_PEAK
    return float(scales[best]) if distinct else None


def _depth_ratios(glance: Glance, points_in_camera: Floats) -> Floats:
    """The mesh's depth over the point's, for the reconstructed points that lie well inside its silhouette."""
    view = glance.view
    points = view.view_from_camera.apply(points_in_camera)
    points = points[points[:, 2] > 0]
    pixels = view.camera.project(points).round()
    in_view = ((pixels >= 0) & (pixels < [view.camera.width, view.camera.height])).all(1)
    columns, rows = pixels[in_view].astype(int).T
    inside = cv2.erode(glance.visible.astype(np.uint8), np.ones((5, 5)))[rows, columns] > 0
    return (glance.depth[rows, columns] / points[in_view, 2])[inside]


def _helpful(scene: Scene, shot: Shot) -> list[Shot]:
    """Photos that look much the same way as `shot`, from near it to far."""
    motions = {other: scene.motion(other, shot) for other in scene.camera_from_world if other is not shot}
    turns = {other: float(rotation_angle(motion.rotation, np.eye(3))) for other, motion in motions.items()}
    limit = max(SIMILAR_VIEW, min(turns.values()))
    similar = [other for other in motions if turns[other] <= limit]
    similar.sort(key=lambda other: -np.linalg.norm(motions[other].translation))
    return similar[:: len(similar) // VIEWS + 1]


def _same_colour(points_in_camera: Floats, colours: Floats, pixels: Pixels, camera: Camera) -> Floats:
    """From 0 to 1 for each of the points (m, n, 3): whether the photo has its colour (n, 3) there."""
    ahead = points_in_camera[..., 2] > 1e-6
    places = camera.project(np.where(ahead[..., None], points_in_camera, 1)).clip(-9, 1e4).astype(np.float32)
    seen = cv2.remap(pixels.astype(np.float32), places, None, cv2.INTER_LINEAR, borderValue=(1e3,) * 3)
    return ahead * np.exp(-0.5 * ((seen - colours) ** 2).mean(2) / SAME_COLOUR**2)
