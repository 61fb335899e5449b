"""From matches to observations: how far each kind can be trusted, and which errors they share."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from studio.calibration.closeup import Closeup, Matches
from studio.calibration.observations import Observations
from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose

CLUSTERS = 7
"""Across the object."""
ALONG_EDGE = 1.5
"""Neighbours on an edge share their errors, which patches hardly do, so their noise counts this many times."""
EDGE_BIAS = 0.3
"""In the view's pixels: blur, sharpening and a scan's smoothing move all contours outwards or inwards."""
STRETCH, BEND, SLIP = 2.0, 2.0, 1.5
"""Each is in misfits: how far the object's side is stretched, how far it is bent, and how far a long edge slips."""
BOX_STRETCH = 0.004
"""Sides that were measured with a ruler are off by this share."""
LONG_EDGES, LONG = 12, 0.15
"""At most so many straight edges slip as wholes, if they span this share of the object."""
ON_TARGET = 0.3
"""In the view's pixels."""


def observations_of(closeup: Closeup, kinds: Sequence[Matches], *, settled: bool) -> Observations:
    """In the photo's pixels. If the pose has `settled`, each kind's misses tell how noisy it is."""
    weighed, misfits = [], []
    for kind in kinds:
        misses, sigmas = _misses(closeup, kind, closeup.camera, closeup.camera_from_object)
        noise = 1.48 * np.median(np.append(misses / sigmas, np.full(10, 0.7))) if settled else 1
        weighed.append(kind.whitening / (max(noise, 0.5) * (ALONG_EDGE if (kind.edges >= 0).any() else 1)))
        misfits.append(misses[sigmas <= np.median(np.append(sigmas, 0))])
    points, places, outward, edges = (
        np.concatenate([getattr(kind, name) for kind in kinds]) for name in ("points", "places", "outward", "edges")
    )
    pixels, in_view = closeup.in_photo(places), np.concatenate(weighed)
    photo_by_view = np.stack([closeup.in_photo(places + way) - pixels for way in np.eye(2)], axis=2)
    whitening = in_view @ np.linalg.inv(photo_by_view)
    firmness = np.linalg.norm(whitening, axis=2)
    sigma = 1 / float(np.median(firmness[firmness > 0]))

    # A mesh that misses the photo in its details is likely to be as far off in ways that the pose can absorb.
    mesh, misfit = closeup.model.mesh, float(np.median(np.concatenate(misfits)))
    stretch = np.hypot(STRETCH * misfit / closeup.size, BOX_STRETCH * (mesh.triangles <= 12 and not mesh.coloured))
    offsets = (points - mesh.centre) / mesh.radius
    shapes = np.concatenate([stretch * _strains(offsets), BEND * misfit / closeup.size * _bends(offsets)], axis=2)
    slips = SLIP * misfit * _slips(places, in_view[:, 0], edges, LONG * closeup.size)
    return Observations(
        points,
        pixels,
        sigma,
        whitening * sigma,
        shape_modes=mesh.radius * shapes,
        pixel_modes=photo_by_view @ np.concatenate([slips, EDGE_BIAS * outward[..., None]], axis=2),
        clusters=(places * CLUSTERS / closeup.size).astype(int) @ [1, 1000],
    )


def support(closeup: Closeup, kinds: Sequence[Matches], camera: Camera, camera_from_object: Pose) -> float:
    """Higher for the better of two fits: the logarithm of how much likelier the misses are than matches by chance."""
    misses, sigmas = np.concatenate([_misses(closeup, kind, camera, camera_from_object) for kind in kinds], axis=1)
    spreads = np.hypot(sigmas, ON_TARGET)
    return float(np.log(0.3 + 1.4 / spreads * np.exp(-0.5 * (misses / spreads) ** 2)).sum())


def _misses(closeup: Closeup, matches: Matches, camera: Camera, pose: Pose) -> tuple[Floats, Floats]:
    """Along each direction that was measured: the distance from the mesh, and its noise, in the view's pixels."""
    directions = closeup.camera.directions(camera.project(pose.apply(matches.points)))
    misses = closeup.view.project(closeup.view_from_camera.apply(directions)) - matches.places
    firmness = np.linalg.norm(matches.whitening, axis=2)
    told = firmness > 0
    return np.abs(matches.whitening @ misses[..., None])[..., 0][told] / firmness[told], 1 / firmness[told]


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
