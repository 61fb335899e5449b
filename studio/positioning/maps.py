"""From a photo to measurements of the scanned landmarks in it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np

from studio.calibration.bundle import ViewCue
from studio.calibration.flat import twin_of
from studio.calibration.observations import Observations
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import about_centre
from studio.geometry.pyramid import Pyramid
from studio.positioning.choosing import FAR_WORSE
from studio.positioning.focal import Belief
from studio.positioning.scanned import SHAPE_DOUBT, SIZE_DOUBT
from studio.positioning.seeing import MOST_SEEN, Seen
from studio.scanning.guided import Fix, Guide
from studio.scanning.library import Library, same_place
from studio.scanning.maps import ObjectMap, Tracked
from studio.scanning.tracker import features_of, tracked

LEAST_NOISE = 0.3
"""In pixels."""
INDEPENDENT = 30
"""Neighbouring matches share pixels, and all share a keyframe's slant, so no more than this many count."""
ZOOMS = 0.6, 1.6, 2.6
"""With no camera, the other focal lengths through which a map is matched, as multiples of the believed one."""


class MapFinder:
    def __init__(self, wanted: Mapping[int, ObjectMap]) -> None:
        """The maps are given by their `Seen.thing`."""
        self._library = Library({str(thing): each for thing, each in wanted.items()})

    def seen(self, pixels: Pixels, camera: Camera, belief: Belief) -> tuple[list[Seen], list[int]]:
        """The best matched, and those that claim the same part of the photo as another, as two scans of twins would."""
        frame, guides = Pyramid(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), self._library.guides
        features = features_of(frame)
        # One at a time, since the library would choose between look-alikes.
        fixes: dict[str, Fix] = {}
        for name in guides:
            fixes |= self._library.recognise(frame, camera, features, [name])
        alike = {name for pair in combinations(fixes, 2) if same_place(fixes[pair[0]], fixes[pair[1]]) for name in pair}
        names = sorted(fixes.keys() - alike, key=lambda name: (-len(fixes[name].points), name))[:MOST_SEEN]
        if belief.doubt:
            fixes = {name: _through_best_lens(guides[name], fixes[name], frame, camera) for name in names}
        found = [
            seen_map(int(name), guides[name].map, tracked(name, guides[name], fixes[name]), camera, belief)
            for name in names
        ]
        return found, sorted(map(int, alike))


def _through_best_lens(guide: Guide, fix: Fix, frame: Pyramid, camera: Camera) -> Fix:
    """Matches are kept only if they agree with the lens, so those of a wrong one would seem to confirm it."""
    fixes, pose = [fix], fix.camera_from_object
    for zoom in ZOOMS:
        lens = replace(camera, fx=zoom * camera.fx, fy=zoom * camera.fy)
        near = about_centre(pose.rotation, pose.apply(guide.map.centre) * [1, 1, zoom], guide.map.centre)
        first = guide.fix(frame, lens, guide.pose_from(fix.points, fix.pixels, lens, near))
        if first and (second := guide.fix(frame, lens, first.camera_from_object)):
            fixes.append(second)
    best = max(fixes, key=lambda each: each.worth)
    return replace(best, camera_from_object=guide.pose_from(best.points, best.pixels, camera, pose))


def seen_map(thing: int, mapped: ObjectMap, found: Tracked, camera: Camera, belief: Belief) -> Seen:
    """With a twin if the matches fit about as well with the tilt mirrored, as those on one flat side may."""
    sigma = max(found.sigma, LEAST_NOISE) * np.sqrt(max(len(found.points) / INDEPENDENT, 1))
    view = ViewCue.of(Observations(found.points, found.pixels, sigma, shape_modes=_flaws(mapped, found.points)))
    seen = Seen(thing, found.camera_from_object, 1.0, view)
    twin = twin_of(view, camera, found.camera_from_object, belief.prior(camera), FAR_WORSE)
    return replace(seen, twin=replace(seen, camera_from_object=twin)) if twin else seen


def _flaws(mapped: ObjectMap, points: Floats) -> Floats:
    """(n, 3, 28): how the points move with the map's scale, and with each linear and quadratic warp of it."""
    offsets = points - mapped.centre
    first, second = np.triu_indices(3)
    terms = np.hstack([offsets, offsets[:, first] * offsets[:, second] / mapped.radius])
    warps = np.einsum("nk,ij->nijk", terms, np.eye(3)).reshape(len(points), 3, -1)
    return np.dstack([SIZE_DOUBT * offsets, SHAPE_DOUBT * warps])
