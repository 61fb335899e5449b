"""From a photo to its markers."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import torch

from studio.geometry.arrays import Floats, Indices, Pixels
from studio.geometry.bending import sheet_grid
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, mirrored_tilt, rotation_angle
from studio.geometry.pyramid import Pyramid
from studio.learning.devices import half_precision
from studio.markers.borders import continued, missing_margin
from studio.markers.dictionaries import Dictionary
from studio.markers.edge_cue import EdgeCue
from studio.markers.edges import trace_edges
from studio.markers.networks import CPU, shipped_networks
from studio.markers.reading import Readings, read
from studio.markers.refining import ANOTHER_POSE, refined
from studio.markers.result import Marker, MarkerPose
from studio.markers.splines import basis
from studio.markers.spotting import spot
from studio.markers.squares import read_squares
from studio.markers.warps import resampled, ring_reach, similarities
from studio.runtime.threads import serial_algebra

LEAST_CONFIDENCE = 0.9
APART = 0.3
"""In sides. Two readings that are nearer are of one marker."""
FLATTENED_CELL = 16
"""In pixels."""


@torch.inference_mode()
@serial_algebra()
def read_markers(
    photo: Pixels,
    dictionary: Dictionary,
    camera: Camera | None = None,
    side: float | None = None,
    *,
    refine: bool = True,
) -> list[Marker]:
    """The markers of an RGB photo, by id. They have poses if the photo's camera and their side in metres are given."""
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    if margin := missing_margin(grey, dictionary.cells):
        grey = np.pad(grey, margin, constant_values=grey.max())
        camera = camera and camera.cropped(-margin, -margin, len(grey), len(grey))
    pyramid, (height, width) = Pyramid(grey), grey.shape
    with half_precision(CPU):
        found = _identify(pyramid, dictionary, camera or Camera.centred(max(width, height), width, height))
    if found is None:
        return []
    cells, reach = dictionary.cells, ring_reach(dictionary.cells)
    middles = np.stack([continued(each, grey.shape) for each in found.middles])
    grids = resampled(middles, reach, cells + 1, 0.5)
    poses: list[MarkerPose] | list[None] = [None] * len(grids)
    if refine:
        edges = trace_edges(pyramid, np.stack([dictionary.pattern(each) for each in found.ids]), middles)
        grids = (basis(sheet_grid(cells + 1)) @ edges.warps).reshape(grids.shape)
        if camera and side:
            poses = refined(EdgeCue.of(edges, camera), found.camera_from_marker, cells, side)
    elif camera and side:
        poses = [_unrefined(found.camera_from_marker[index], cells, side) for index in range(len(grids))]
    return [
        Marker(int(marker_id), float(confidence), grid - margin, _flattened(pyramid, grid), pose)
        for marker_id, confidence, grid, pose in zip(found.ids, found.confidences, grids, poses, strict=True)
    ]


def _identify(pyramid: Pyramid, dictionary: Dictionary, camera: Camera) -> Readings | None:
    """One confident reading of each marker, by id; None if there is no marker."""
    networks, reach = shipped_networks(), ring_reach(dictionary.cells)
    with ThreadPoolExecutor(1) as pool:
        straight = pool.submit(read_squares, Pyramid(pyramid[0]), dictionary, camera)
        spotted, squares = spot(pyramid, networks.spotter), straight.result()
    middles, tops = np.hstack([similarities(squares.middles, reach), spotted])
    kept = _apart(middles, tops, same_size=True)
    # The network's reading goes first, since it follows a bend.
    both = read(pyramid, middles[kept], tops[kept], dictionary, camera, networks.reader)
    both = both[np.argsort(-both.confidences)].joined(squares)
    sure = both[np.flatnonzero(both.confidences >= LEAST_CONFIDENCE)]
    sure = sure[_apart(*similarities(sure.middles, reach), same_size=False)]
    return sure[np.argsort(sure.ids, kind="stable")] if len(sure.ids) else None


def _apart(middles: Floats, tops: Floats, *, same_size: bool) -> Indices:
    """The indices of those that are not near an earlier one, or, with `same_size`, near one of about their size."""
    sides = np.abs(tops)
    smaller, larger = np.minimum.outer(sides, sides), np.maximum.outer(sides, sides)
    near = (np.abs(middles - middles[:, None]) < APART * smaller) & ((larger < 1.3 * smaller) | (not same_size))
    return np.flatnonzero(~np.tril(near, -1).any(1))


def _unrefined(camera_from_marker: Pose, cells: int, side: float) -> MarkerPose:
    """The MLP often mistakes the sign of a tilt, so the twin stays in question."""
    pose = camera_from_marker.scaled(side)
    twin, flat = mirrored_tilt(pose), np.pad(sheet_grid(cells + 1) * side, ((0, 0), (0, 1)))
    apart = rotation_angle(pose.rotation, twin.rotation) > ANOTHER_POSE
    return MarkerPose(pose, flat.reshape(cells + 1, cells + 1, 3), twin=twin if apart else None)


def _flattened(pyramid: Pyramid, grid: Floats) -> Pixels:
    size = FLATTENED_CELL * len(grid)
    places = resampled(grid, 0.5, size, ring_reach(len(grid) - 1) * (1 - 1 / size))
    spacing = np.linalg.norm(np.diff(grid, axis=0), axis=-1).mean() / FLATTENED_CELL
    return pyramid.drawn(places, spacing)
