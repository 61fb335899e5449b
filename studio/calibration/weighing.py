"""From matches to observations: how far each kind can be trusted, and which errors they share."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from studio.calibration.closeup import Closeup, Matches
from studio.calibration.observations import Observations
from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

CLUSTERS = 7
"""Across the object."""
ALONG_EDGE = 2.0
"""Neighbours on an edge share their errors, which patches hardly do, so their noise counts this many times."""
EDGE_BIAS = 0.3
"""In the view's pixels: blur, sharpening and a scan's smoothing move all contours outwards or inwards."""
STRETCH, BEND, SLIP = 2.0, 2.0, 1.5
"""Each is in misfits: how far the object's side is stretched, how far it is bent, and how far a long edge slips."""
USUAL_MISS, MOST_EXCESS = 1.4, 6.0
"""An exact mesh misses by so many stated standard deviations. Larger misses multiply the misfit, up to this limit."""
LEAST_MISFIT, WORST_MISFIT = 4e-4, 0.01
"""As shares of the object's size."""
WELL_FOLLOWED = 0.8
"""With less of the outline found, the fit may rest on the wrong edges. At half of this, the misfit is the worst."""
BOX_STRETCH = 0.004
"""Sides that were measured with a ruler are off by this share."""
LONG_EDGES, LONG = 12, 0.15
"""At most so many straight edges slip as wholes, if they span this share of the object."""
FEWEST = 30
"""Matches of one kind, to tell their noise."""
ON_TARGET, ON_EDGE = 0.3, 0.8
"""In the view's pixels."""


def observations_of(closeup: Closeup, kinds: Sequence[Matches], outline: float | None = None) -> Observations:
    """In the photo's pixels. Given the share of the `outline` that is `followed`, they also get their modes.

    Leave those out while the mesh is to be rendered again, as a render would not show what they explain.
    """
    kinds = [kind.found for kind in kinds]
    weighed = [kind.whitening / _own_noise(closeup, kind) for kind in kinds]
    points, places, outward, edges = (
        np.concatenate([getattr(kind, name) for kind in kinds]) for name in ("points", "places", "outward", "edges")
    )
    pixels, in_view = closeup.in_photo(places), np.concatenate(weighed)
    photo_by_view = np.stack([closeup.in_photo(places + way) - pixels for way in np.eye(2)], axis=2)
    whitening = in_view @ np.linalg.inv(photo_by_view)
    firmness = np.linalg.norm(whitening, axis=2)
    sigma = 1 / float(np.median(firmness[firmness > 0]))

    clusters = (places * CLUSTERS / closeup.size).astype(int) @ [1, 1000]
    rigid = Observations(points, pixels, sigma, whitening * sigma, clusters=clusters)
    if outline is None:
        return rigid

    mesh, misfit = closeup.model.mesh, _misfit(closeup, kinds, outline)
    share, plain_box = misfit / closeup.size, mesh.triangles <= 12 and not mesh.coloured
    offsets = (points - mesh.centre) / mesh.radius
    shapes = [np.hypot(STRETCH * share, BOX_STRETCH * plain_box) * _strains(offsets), BEND * share * _bends(offsets)]
    if (in_pattern := edges[:, None, None] < 0).any():
        # A texture may sit askew on its mesh.
        shapes += [STRETCH * share * in_pattern * _strains(offsets), SLIP * share * in_pattern * np.eye(3)]
    slips = SLIP * misfit * _slips(places, in_view[:, 0], edges, LONG * closeup.size)
    return replace(
        rigid,
        shape_modes=mesh.radius * np.concatenate(shapes, axis=2),
        pixel_modes=photo_by_view @ np.concatenate([slips, EDGE_BIAS * outward[..., None]], axis=2),
    )


def support(closeup: Closeup, kinds: Sequence[Matches], camera: Camera, camera_from_object: Pose) -> float:
    """Higher for the better of two fits: the logarithm of how much likelier the misses are than matches by chance."""
    misses, sigmas = np.concatenate([_misses(closeup, kind, camera, camera_from_object) for kind in kinds], axis=1)
    spreads = np.hypot(sigmas, ON_TARGET)
    return float(np.log(0.3 + 1.4 / spreads * np.exp(-0.5 * (misses / spreads) ** 2)).sum())


def followed(closeup: Closeup, contours: Matches, leniency: float = 1.0) -> float:
    """The share of the mesh's contours that lie on an edge of the photo. `leniency` multiplies the tolerance."""
    misses, _ = _misses(closeup, contours, closeup.camera, closeup.camera_from_object)
    return int(np.count_nonzero(misses < leniency * ON_EDGE)) / max(len(contours.points), 1)


def _misses(closeup: Closeup, matches: Matches, camera: Camera, pose: Pose) -> tuple[Floats, Floats]:
    """Along each direction that was measured: the distance from the mesh, and its noise, in the view's pixels."""
    directions = closeup.camera.directions(camera.project(pose.apply(matches.points)))
    misses = closeup.view.project(closeup.view_from_camera.apply(directions)) - matches.places
    firmness = np.linalg.norm(matches.whitening, axis=2)
    told = firmness > 0
    return np.abs(matches.whitening @ misses[..., None])[..., 0][told] / firmness[told], 1 / firmness[told]


def _misfit(closeup: Closeup, kinds: Sequence[Matches], outline: float) -> float:
    """How far the real object may be from its mesh, in the view's pixels.

    The pose absorbs most of such a difference, so misses beyond what noise explains stand for much larger ones.
    """
    clean, excess = [], 1.0
    for kind in kinds:
        misses, sigmas = _misses(closeup, kind, closeup.camera, closeup.camera_from_object)
        better = sigmas <= np.median(np.append(sigmas, np.inf))
        clean.append(misses[better])
        if len(misses) >= FEWEST:
            excess = max(excess, (1.48 * float(np.median((misses / sigmas)[better])) / USUAL_MISS) ** 1.5)
    share = float(np.median(np.concatenate(clean))) * min(excess, MOST_EXCESS) / closeup.size
    lost = WORST_MISFIT * 2 * (1 - outline / WELL_FOLLOWED)
    return min(max(float(np.hypot(share, LEAST_MISFIT)), lost), WORST_MISFIT) * closeup.size


def _own_noise(closeup: Closeup, matches: Matches) -> float:
    """In stated standard deviations: the scatter about the matches' own best fit, which a wrong pose leaves alone."""
    in_view = closeup.view_from_object.apply(matches.points)
    places, told = closeup.view.project(in_view), matches.whitening.any(2)
    shared = ALONG_EDGE if (matches.edges >= 0).any() else 1.0
    if told.sum() < FEWEST:
        return shared
    offsets = (in_view - in_view.mean(0)) / closeup.model.mesh.radius
    affine = np.kron(np.hstack([offsets, np.ones((len(offsets), 1))])[:, None], np.eye(2))
    perspective = (offsets[:, :2] * offsets[:, 2:])[..., None]
    terms = (matches.whitening @ np.concatenate([affine, perspective], axis=2))[told]
    errors = left = (matches.whitening @ (places - matches.places)[..., None])[told][:, 0]
    for _ in range(4):
        weights = 1 / np.hypot(1.5, left)
        left = errors - terms @ np.linalg.lstsq(terms * weights[:, None], errors * weights)[0]
    return shared * max(1.48 * float(np.median(np.abs(left)) * np.sqrt(len(left) / (len(left) - 9))), 0.7)


def _strains(points: Floats) -> Floats:
    """(n, 3, 6): a stretch along each axis and a shear between each two."""
    modes = np.zeros((len(points), 3, 6))
    for mode, (first, second) in enumerate(combinations_with_replacement(range(3), 2)):
        modes[:, first, mode] += points[:, second] / 2
        modes[:, second, mode] += points[:, first] / 2
    return modes


def _bends(points: Floats) -> Floats:
    """(n, 3, 18): bows, twists and tapers, which are what perspective can be mistaken for."""
    first, second = np.triu_indices(3)
    return np.kron((points[:, first] * points[:, second])[:, None], np.eye(3))


def _slips(places: Floats, normals: Floats, edges: Indices, least: float) -> Floats:
    """(n, 2, k): a shift and a tilt of each long edge, which is rounded, worn or lit in its own way."""
    numbers, counts = np.unique(edges[edges >= 0], return_counts=True)
    modes = [np.zeros((len(places), 2, 0))]
    for number in numbers[np.argsort(-counts)[:LONG_EDGES]]:
        on_edge = edges == number
        normal = normals[on_edge][0] / np.linalg.norm(normals[on_edge][0])
        along = (places - places[on_edge].mean(0)) @ (normal[::-1] * [-1, 1])
        if (length := np.ptp(along[on_edge])) > least:
            amounts = np.stack([on_edge, on_edge * along / length], axis=1)
            modes.append(normal[:, None] * amounts[:, None])
    return np.concatenate(modes, axis=2)
