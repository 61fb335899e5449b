"""A view of a photo where a pose says that the object is. The render stands in for a segmenter's mask."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from studio.alignment.comparison import DETAIL, Comparison
from studio.alignment.evidence import Evidence, gather_evidence
from studio.alignment.placement import Placement
from studio.alignment.view import Sighting, View
from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.propagation.shots import Patch
from studio.rendering.depth import depth_map
from studio.rendering.model import Model, Surfaces

MARGIN = 0.08
MOST_ZOOM = 2.0
PATCH = 8
LEAST_SHOWN = 0.1
"""An object is in view if this share of it is inside the photo and clear of the others."""
TOUCHING = 0.05
"""In radii: another object hides this one only where it is nearer by more than this."""

Occluders = Sequence[tuple[Model, Pose]]
"""Other objects, each with its `camera_from_object`."""


@dataclass(frozen=True, eq=False)
class Glance:
    model: Model
    camera: Camera
    """The photo's."""
    view: View
    view_from_object: Pose
    depth: Floats
    """(height, width) of the view, in metres; zero off the mesh."""
    albedo: Floats
    """(height, width, 3)"""

    @property
    def camera_from_object(self) -> Pose:
        return self.in_camera(self.view_from_object)

    @property
    def placement(self) -> Placement:
        return Placement(Pose.stack([self.view_from_object]), self.model.mesh.centre)

    @cached_property
    def visible(self) -> Mask:
        return (self.depth > 0) & (self.view.in_frame > 0.5)

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.model, self.view, 1)

    def in_camera(self, view_from_object: Pose) -> Pose:
        return self.view.view_from_camera.inverse() @ view_from_object

    def evidence(self) -> Evidence:
        return gather_evidence(self.comparison, self.placement, tolerance=1.5, patch=PATCH)

    def moved(self, view_from_object: Pose) -> "Glance":
        """The same view, with the mesh in a pose close by."""
        return _drawn(self.model, self.camera, self.view, view_from_object)

    def points_in_object(self, pixels: Floats) -> Floats:
        """The surface points (n, 3) behind whole pixels (n, 2) of the view that the mesh covers."""
        columns, rows = pixels.astype(int).T
        return self.view_from_object.inverse().apply(self.view.camera.rays(pixels) * self.depth[rows, columns, None])

    def patch(self) -> Patch:
        """The visible pixels, in the photo."""
        view, size = self.view, [self.camera.width, self.camera.height]
        rays = view.camera.rays(Box.around(self.depth > 0).border)
        border = self.camera.project(view.view_from_camera.inverse().apply(rays))
        slack = 1 + 0.05 * np.ptp(border, axis=0)
        low = np.clip(border.min(0) - slack, 0, np.subtract(size, 1)).astype(int)
        high = np.clip(border.max(0) + slack, low + 1, size).astype(int)
        (left, top), (width, height) = low.tolist(), (high - low).tolist()
        # The lens model is smooth, so it is inverted on a coarse grid only.
        part = self.camera.cropped(left, top, width, height)
        coarse = part.resized(min(width, 160), min(height, 160)) if part.distorted else part
        sources = cv2.resize(view.camera.warp_from(coarse, view.view_from_camera.rotation), (width, height))
        return Patch(cv2.remap(self.visible.astype(np.float32), sources, None, cv2.INTER_LINEAR) > 0.5, left, top)


def glance_at(
    model: Model,
    pixels: Pixels,
    camera: Camera,
    camera_from_object: Pose,
    size: float,
    others: Occluders = (),
    *,
    margin: float = MARGIN,
) -> Glance | None:
    """A view in which the object has about `size` × `size` pixels, or None if it is not in view."""
    if not may_show(model, camera, camera_from_object):
        return None
    no_mask = np.broadcast_to(False, pixels.shape[:2])
    sighting = _Expected(pixels, camera, no_mask, hull=camera_from_object.apply(model.mesh.hull))
    view = sighting.view(size, margin, zoom=MOST_ZOOM)
    glance = _drawn(model, camera, view, view.view_from_camera @ camera_from_object)
    if others:
        nearest = np.min([depth_map(other, view.camera, view.view_from_camera @ pose) for other, pose in others], 0)
        # Beside the mesh, another object in front of its centre hides the contour that would be looked for there.
        own = np.where(glance.depth > 0, glance.depth, glance.placement.pivots_in_camera[0, 2])
        clear = view.in_frame * (nearest > own - TOUCHING * model.mesh.radius)
        glance = replace(glance, view=replace(glance.view, in_frame=clear, mask=glance.view.mask * clear))
    return glance if glance.visible.sum() > LEAST_SHOWN * np.count_nonzero(glance.depth) else None


def may_show(model: Model, camera: Camera, camera_from_object: Pose) -> bool:
    """Whether the mesh is in front of the camera and its bounding box meets the photo. Needs no render."""
    points = camera_from_object.apply(model.mesh.hull)
    if points[:, 2].min() <= 0.05 * model.mesh.radius:
        return False
    # Compared as rays, because far outside the photo a lens model folds back into it.
    frame = camera.rays(Box(0, 0, camera.width - 1, camera.height - 1).border)[:, :2]
    plane = points[:, :2] / points[:, 2:]
    return bool((plane.max(0) > frame.min(0)).all() and (plane.min(0) < frame.max(0)).all())


@dataclass(frozen=True, eq=False, kw_only=True)
class _Expected(Sighting):
    """A sighting whose views are framed on the mesh's hull (n, 3; camera's frame), as there is no mask."""

    hull: Floats

    @cached_property
    def outline(self) -> Floats:
        return self.hull / self.hull[:, 2:]


def _drawn(model: Model, camera: Camera, view: View, view_from_object: Pose) -> Glance:
    surfaces = Surfaces(view.camera, 1)
    model.draw(surfaces, Pose.stack([view_from_object]), detail=DETAIL)
    depth, albedo = surfaces.read_geometry()[0, ..., 3], surfaces.read_albedo()[0]
    return Glance(model, camera, replace(view, mask=albedo[..., 3].copy()), view_from_object, depth, albedo[..., :3])
