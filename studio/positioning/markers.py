"""From a photo to measurements of the marker landmarks in it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from studio.calibration.bundle import ViewCue
from studio.calibration.observations import Observations
from studio.geometry.arrays import Pixels
from studio.geometry.camera import Camera
from studio.geometry.pose import step_at
from studio.markers.candidates import Candidate, candidates_of, repeated_ids
from studio.markers.dictionaries import standard_dictionary
from studio.markers.finding import read_markers
from studio.markers.result import Marker
from studio.pose.result import TRUSTED
from studio.positioning.printed import PrintedMarker
from studio.positioning.seeing import MOST_SEEN, Seen

EXACT = 0.03
"""In pixels. The corners only carry the pose, whose doubt is in their modes."""
FREE_BEND = 0.2
"""As a share of the marker's size in the photo."""


def markers_seen(pixels: Pixels, camera: Camera, wanted: Mapping[int, PrintedMarker]) -> tuple[list[Seen], list[int]]:
    """The largest of the wanted markers, which are given by their `Seen.thing`; and those that show more than once."""
    found, repeated = list[tuple[int, Marker, float]](), list[int]()
    for name in dict.fromkeys(each.dictionary for each in wanted.values()):
        own = {each.id: thing for thing, each in wanted.items() if each.dictionary == name}
        side = wanted[min(own.values())].side
        markers = read_markers(pixels, standard_dictionary(name), camera, side)
        twice = repeated_ids(markers)
        repeated += [thing for key, thing in own.items() if key in twice]
        trusted = (each for each in markers if each.id in own.keys() - twice and each.confidence >= TRUSTED)
        found += [(own[each.id], each, wanted[own[each.id]].side / side) for each in trusted if each.pose]
    found.sort(key=lambda each: -np.ptp(each[1].corners, axis=0).prod())
    return [seen_marker(thing, marker, camera, scale) for thing, marker, scale in found[:MOST_SEEN]], repeated


def seen_marker(thing: int, marker: Marker, camera: Camera, scale: float = 1) -> Seen:
    """Of a marker with a pose, which is `scale` times as large as it was read to be."""
    own, *twin = (_seen(thing, _scaled(each, scale), marker.confidence, camera) for each in candidates_of(marker))
    return replace(own, twin=twin[0]) if twin else own


def _scaled(candidate: Candidate, scale: float) -> Candidate:
    pose, factors = candidate.camera_from_marker.scaled(scale), np.repeat([1, scale], 3)
    return Candidate(pose, candidate.covariance * np.outer(factors, factors), candidate.corners * scale)


def _seen(thing: int, candidate: Candidate, confidence: float, camera: Camera) -> Seen:
    """The corners where the pose puts them, with modes that move them rigidly by its covariance.

    A bend can mimic any lens, and this one was fitted through `camera`. So two more modes free all that is not rigid
    in the corners: the pose then follows the lens, but one marker alone says nothing about it.
    """
    pose, corners = candidate.camera_from_marker, candidate.corners
    pixels, by_point, _ = camera.linearised(pose.apply(corners))
    by_step = step_at(corners @ pose.rotation.T)[:, 3:]
    shape_modes = pose.rotation.T @ by_step @ np.linalg.cholesky(candidate.covariance)
    rest = np.linalg.svd((by_point @ by_step).reshape(8, 6))[0][:, 6:].reshape(4, 2, 2)
    pixel_modes = rest * FREE_BEND * np.ptp(pixels, axis=0).max()
    observations = Observations(corners, pixels, EXACT, shape_modes=shape_modes, pixel_modes=pixel_modes)
    return Seen(thing, pose, confidence, ViewCue.of(observations))
