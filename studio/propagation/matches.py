"""Points of the surface, found again in a frame by optical flow."""

from dataclasses import dataclass

import cv2
import numpy as np

from studio.alignment.optimiser import Cue, minimise
from studio.alignment.pairs import PairCue
from studio.alignment.placement import Placement, PosePrior
from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.flow import flow, flow_both_ways, likeness, local_contrast
from studio.geometry.planes import other_tilt
from studio.geometry.pose import Pose
from studio.propagation.glance import Glance

CORNERS = 120
WINDOW = 11
FLOW_WINDOW = 13
LIKENESS = 0.65
"""The least correlation of two patches that show the same thing."""
FEWEST = 6
GATES = (2.5, 1.5)
"""In pixels: how far from the pose a match may be, from one round of fitting to the next."""
OTHER_TILT = np.radians(10)
"""A mirrored pose that is nearer than this is not worth a try."""


@dataclass(frozen=True)
class Matches:
    points_in_object: Floats
    """(n, 3)"""
    rays: Floats
    """(n, 3), at depth 1."""
    pixel: float
    """The angle that a pixel spans where they were found."""

    def __len__(self) -> int:
        return len(self.rays)

    def __getitem__(self, keep: Mask) -> "Matches":
        return Matches(self.points_in_object[keep], self.rays[keep], self.pixel)

    def turned(self, new_from_old: Pose) -> "Matches":
        rays = new_from_old.apply(self.rays)
        return Matches(self.points_in_object, rays / rays[:, 2:], self.pixel)

    def cue(self, sigma: float) -> Cue[Placement]:
        """For matches that are good to `sigma` pixels."""
        return PairCue(self.points_in_object, self.rays, sigma * self.pixel)

    def near(self, pose: Pose, gate: float) -> "Matches":
        """Those that the pose puts within `gate` pixels."""
        return self[np.linalg.norm(self._plane(pose) - self.rays[:, :2], axis=1) < gate * self.pixel]

    def consensus(self, start: Placement, radius: float) -> tuple[Placement, "Matches"]:
        """The pose near `start` that most matches agree on, and those matches; `start` and none if too few agree."""
        nothing = start, self[np.zeros(len(self), bool)]
        if len(self) < FEWEST:
            return nothing
        # Over a short motion the picture of an object changes almost affinely, and unlike PnP this cannot flip a plane.
        before, after = self._plane(start.camera_from_object[0]) / self.pixel, self.rays[:, :2] / self.pixel
        agree = cv2.estimateAffine2D(before, after, ransacReprojThreshold=GATES[0], maxIters=200, refineIters=0)[1]
        kept, placement = self[agree[:, 0] > 0], start
        prior = PosePrior(start, np.array([[0.1] * 3 + [radius, radius, 0.05 * start.pivots_in_camera[0, 2]]]))
        for gate in GATES:
            placement, _ = minimise([prior, kept.cue(1)], placement, steps=3, enough=0.05)
            kept = self.near(placement.camera_from_object[0], gate)
        return (placement, kept) if len(kept) >= FEWEST else nothing

    def mirrored(self, pose: Pose) -> Pose | None:
        """If the points lie in a plane that is seen aslant, the other pose that shows them nearly the same."""
        return other_tilt(pose, self.points_in_object, OTHER_TILT) if len(self) >= FEWEST else None

    def _plane(self, pose: Pose) -> Floats:
        points = pose.apply(self.points_in_object)
        return points[:, :2] / points[:, 2:]


@dataclass(frozen=True)
class Look:
    """What a glance should show if its pose is right."""

    grey: Floats
    known: Mask


def painted_look(glance: Glance) -> Look:
    """From the mesh's own colours."""
    return Look(cv2.GaussianBlur(_grey(glance.albedo), (0, 0), 0.6 * glance.view.blur), glance.visible)


def remembered_look(glance: Glance, earlier: Glance) -> Look:
    """From an earlier glance, carried over the mesh."""
    rows, columns = np.nonzero(glance.visible)
    points = earlier.view_from_object.apply(glance.points_in_object(np.column_stack([columns, rows]).astype(float)))
    sources = np.full((*glance.depth.shape, 2), -1, np.float32)
    sources[rows, columns] = earlier.view.camera.project(points)
    seen_depth = cv2.remap(earlier.depth * earlier.visible, sources, None, cv2.INTER_NEAREST)[rows, columns]
    known = np.zeros_like(glance.visible)
    known[rows, columns] = np.abs(seen_depth - points[:, 2]) < 0.06 * glance.model.mesh.radius
    return Look(cv2.remap(_grey(earlier.view.colours), sources, None, cv2.INTER_LINEAR), known)


def photographed_look(glance: Glance) -> Look:
    return Look(_grey(glance.view.colours), glance.visible)


def corners_of(look: Look) -> Floats:
    """Whole pixels (n, 2) that flow can follow, clear of the border of what is known."""
    return _corners(_contrast(look), look.known)


def match_look(glance: Glance, look: Look) -> tuple[Matches, int]:
    """Where the photo shows the look's corners, in the view's frame, and how many were looked for."""
    expected = _contrast(look)
    corners = found = _corners(expected, look.known)
    alike = np.zeros(0, bool)
    if len(corners):
        seen = _contrast(photographed_look(glance))
        found = flow(expected, seen, corners, WINDOW, levels=1)
        alike = likeness(expected, corners, seen, found, WINDOW) > LIKENESS
    camera = glance.view.camera
    matches = Matches(glance.points_in_object(corners), camera.rays(found), glance.view.blur / camera.fx)
    return matches[alike], len(corners)


def match_frames(
    points_in_object: Floats, pose: Pose, before: tuple[Pixels, Camera], after: tuple[Pixels, Camera]
) -> Matches:
    """Where points have gone from one grey frame, in which the object has `pose`, to the next."""
    (first, first_camera), (second, camera) = before, after
    if not len(points_in_object) or first.shape != second.shape:
        return Matches(np.zeros((0, 3)), np.zeros((0, 3)), 1 / camera.fx)
    pixels = first_camera.project(pose.apply(points_in_object))
    found, returns = flow_both_ways(first, second, pixels, FLOW_WINDOW)
    return Matches(points_in_object[returns], camera.rays(found[returns]), 1 / camera.fx)


def _grey(colours: Floats) -> Floats:
    return cv2.cvtColor(np.ascontiguousarray(colours), cv2.COLOR_RGB2GRAY)


def _contrast(look: Look) -> Pixels:
    return local_contrast(look.grey, look.known)


def _corners(contrast: Pixels, known: Mask) -> Floats:
    inside = cv2.erode(known.astype(np.uint8), np.ones((7, 7)))
    corners = cv2.goodFeaturesToTrack(contrast, CORNERS, 0.1, 6, mask=inside, blockSize=5)
    return np.zeros((0, 2)) if corners is None else corners.reshape(-1, 2).astype(float)
