"""Starts that need no training: renders from all around, matched to the photo in polar coordinates.

A turn about the line of sight is a shift in angle, so one FFT scores all turns. A partly hidden object is larger than
its mask and off its centre, so the photo is sampled at several sizes and places.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft
from scipy.spatial.transform import Rotation

from studio.alignment.view import Sighting, View
from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose, about_centre, looking_along, seen_towards, sphere_points
from studio.pose.ranking import distinct
from studio.pose.spanning import Span
from studio.pose.support import Support, stances_of
from studio.rendering.model import Model, Surfaces

VIEWPOINTS = 640
PER_RENDER = 128
DISTANCE = 6.0
"""From the templates' camera to the mesh, in mesh radii."""
SIDE = 72
RINGS, ANGLES = 12, 40
OUTER_RING = 2.3
"""In spreads: a silhouette's spread is its root mean square distance from its centroid."""
GROWTHS = ((0.88, 0), (1.0, 0), (1.05, 6), (1.2, 8), (1.42, 12), (1.7, 14))
"""How many times the object's spread may be the mask's, with the number of directions in which it may be hidden."""
DISTINCT = np.radians(22)
BARE, INNER_EDGES, COLOUR = 0.15, 0.9, 0.2
"""Weights beside those of the mask's coverage and contour. Mesh beyond the mask costs little: it may be hidden."""
LEANING, FLOATING = np.radians(30), 0.3
"""The tilt off a support, and the logarithm of the error in distance, that each cost as much as a whole cue."""
SHORT, TRIED = 3.0, 4000
"""The cost of a gap to the box of one side, and how many matches are held against the box."""

_RADII = (np.arange(RINGS) + 0.6) / RINGS * OUTER_RING
_TURNS = np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES).astype(np.complex64)
_SPINS = Rotation.from_rotvec(np.outer(np.angle(_TURNS), [0, 0, 1])).as_matrix()
_GRID = _RADII[:, None] * _TURNS
_AREA = (_RADII / _RADII.sum() / ANGLES).astype(np.float32)[:, None, None]


@dataclass(frozen=True)
class _Frame:
    """Where a polar grid lies in a picture, in pixels; places are complex numbers x + iy."""

    centre: complex
    spread: float

    @staticmethod
    def of(coverage: Floats) -> "_Frame":
        moments = cv2.moments(coverage)
        area = max(moments["m00"], 1e-6)
        spread = np.sqrt(max((moments["mu20"] + moments["mu02"]) / area, 1))
        return _Frame(complex(moments["m10"], moments["m01"]) / area, spread)


class Templates:
    """The views of one mesh."""

    def __init__(self, model: Model) -> None:
        mesh = self._mesh = model.mesh
        self._camera = Camera.centred(0.48 * SIDE * np.sqrt(DISTANCE**2 - 1), SIDE, SIDE)
        self._rotations = looking_along(sphere_points(VIEWPOINTS))
        poses = about_centre(self._rotations, np.array([0, 0, DISTANCE * mesh.radius]), mesh.centre)
        surfaces, frames, samples = Surfaces(self._camera, PER_RENDER), [], []
        for first in range(0, VIEWPOINTS, PER_RENDER):
            model.draw(surfaces, poses[first : first + PER_RENDER], detail=1.5)
            for geometry, albedo in zip(surfaces.read_geometry(), surfaces.read_albedo(), strict=True):
                coverage = np.ascontiguousarray(albedo[..., 3])
                frames.append(_Frame.of(coverage))
                # Edges may show wherever the colour, the normal or the depth changes.
                relief = geometry * np.array([0.15, 0.15, 0.15, 0.5 / mesh.radius], np.float32)
                shaded = albedo[..., :3] * (0.75 - 0.25 * geometry[..., 2:3])
                maps = _maps(coverage, np.dstack([shaded, relief]), frames[-1].spread)
                samples.append(_polar(maps, frames[-1:]))
        self._frames = frames
        coverage, *others = _channels(np.concatenate(samples))
        share = coverage / np.maximum(_integral(coverage), 1e-6)
        spectra = fft.rfft(np.concatenate([coverage, share, *others], axis=-1), axis=2)
        self._spectra = np.ascontiguousarray(spectra.conj().transpose(2, 1, 3, 0)).reshape(
            -1, RINGS * spectra.shape[3], VIEWPOINTS
        )

    def starts(
        self,
        sighting: Sighting,
        count: int,
        symmetries: Floats,
        support: Support | None = None,
        span: Span | None = None,
    ) -> Pose:
        """The `count` best poses that differ under `symmetries` (k, 3, 3), best first, in the frame of the views.

        With a `support` in that frame, they are those that stand on it, and with a `span` those that reach it.
        """
        view = sighting.view(48, 0.3)
        scores, frames = self._match(view)
        if support is not None:
            scores -= self._unsupported(view.camera, frames, support)
        if span is None:
            best = scores.max(1)
            turns, templates = np.unravel_index(np.argsort(-best, axis=None)[: 40 * count], best.shape)
            poses = self._poses(view.camera, frames, turns, scores[turns, :, templates].argmax(1), templates)
        else:
            # The size and place that suit the mask best may be those that miss the box, so all compete.
            matches = np.unravel_index(np.argpartition(-scores, TRIED, None)[:TRIED], scores.shape)
            poses = self._poses(view.camera, frames, *matches)
            poses = poses[np.argsort(SHORT * span.shortfall(self._mesh, poses) - scores[matches])]
        return poses[distinct(poses.rotation, DISTINCT, count, symmetries)]

    def _unsupported(self, camera: Camera, frames: list[_Frame], support: Support) -> Floats:
        """What each match (turns, frames, templates) loses for its tilt, and for its distance from the plane."""
        stances, rotations = stances_of(self._mesh), _SPINS[:, None] @ self._rotations
        leans = support.up @ rotations @ stances.ups.T
        distances = (support.level + stances.heights[leans.argmax(-1)]) / min(support.up[2], -0.05)
        zooms = np.array([each.spread for each in frames])[:, None] / [each.spread for each in self._frames]
        ratios = np.log(DISTANCE * self._mesh.radius * camera.fx / self._camera.fx / zooms, dtype=np.float32)
        ratios = ratios - np.log(distances.clip(1e-6), dtype=np.float32)[:, None]
        tilts = np.arccos(leans.max(-1).clip(-1, 1)).astype(np.float32)[:, None]
        return (tilts / LEANING) ** 2 + (ratios / FLOATING) ** 2

    def _match(self, view: View) -> tuple[Floats, list[_Frame]]:
        """Scores (turns, frames, templates)."""
        masked = view.mask * view.in_frame
        own = _Frame.of(masked)
        frames = [
            _Frame(own.centre + shift, own.spread * growth)
            for growth, count in GROWTHS
            for shift in [0, *(own.spread * (growth - 0.85) * np.exp(2j * np.pi * np.arange(count) / max(count, 1)))]
        ]
        coverage, contour, inner, colour = _channels(_polar(_maps(masked, view.colours, own.spread), frames))
        inside = np.pi * np.array([OUTER_RING * frame.spread for frame in frames], np.float32) ** 2 / masked.sum()
        weighted = [
            coverage * inside[:, None, None, None],
            BARE * (coverage - 1),
            contour,
            INNER_EDGES * inner,
            COLOUR * colour * self._mesh.coloured,
        ]
        spectra = fft.rfft(np.concatenate(weighted, axis=-1) * _AREA, axis=2).transpose(2, 0, 1, 3)
        return fft.irfft(spectra.reshape(len(spectra), len(frames), -1) @ self._spectra, ANGLES, axis=0), frames

    def _poses(self, camera: Camera, frames: list[_Frame], turns: Indices, places: Indices, templates: Indices) -> Pose:
        """Of the matches with these indices into the scores."""
        (own_centres, own_spreads), (centres, spreads) = (
            (np.array([frame.centre for frame in each])[chosen], np.array([frame.spread for frame in each])[chosen])
            for each, chosen in ((self._frames, templates), (frames, places))
        )
        zoom = spreads / own_spreads
        centres = centres + zoom * _TURNS[turns] * (complex(self._camera.cx, self._camera.cy) - own_centres)
        rays = camera.rays(np.stack([centres.real, centres.imag], axis=1))
        depths = np.maximum(DISTANCE * camera.fx / self._camera.fx / zoom, 1.1) * self._mesh.radius
        return seen_towards(_SPINS[turns] @ self._rotations[templates], rays * depths[:, None], self._mesh.centre)


def _maps(coverage: Floats, picture: Floats, spread: float) -> Floats:
    """Coverage; its gradient; inner edges as a doubled angle; the first three channels of `picture`, centred."""

    def blurred(values: Floats, sigma: float = 0.11) -> Floats:
        return cv2.GaussianBlur(values, (0, 0), sigma * spread)

    def gradient(values: Floats) -> tuple[Floats, Floats]:
        return cv2.Sobel(values, -1, 1, 0, scale=spread / 8), cv2.Sobel(values, -1, 0, 1, scale=spread / 8)

    inner = cv2.erode(coverage, np.ones((3, 3), np.uint8))
    dx, dy = gradient(picture)
    xx, xy, yy = (np.einsum("ijk,ijk->ij", a, b) for a, b in ((dx, dx), (dx, dy), (dy, dy)))
    energy = xx + yy
    damping = inner / (energy + float((energy * inner).sum() / (inner.sum() + 1e-6)) + 1e-3)
    soft = blurred(coverage)
    colours = picture[..., :3]
    centred = (colours - np.float32(np.tensordot(inner, colours, 2) / (inner.sum() + 1e-6))) * inner[..., None]
    edges = blurred(np.dstack([(xx - yy) * damping, 2 * xy * damping]), 0.09)
    return np.dstack([soft, *gradient(soft), edges, blurred(centred, 0.07)])


def _polar(maps: Floats, frames: list[_Frame]) -> Floats:
    """(frames, rings, angles, channels)"""
    places = np.concatenate([frame.centre + frame.spread * _GRID for frame in frames])
    x, y = places.real.astype(np.float32), places.imag.astype(np.float32)
    parts = [cv2.remap(maps[..., first : first + 4], x, y, cv2.INTER_LINEAR) for first in range(0, maps.shape[2], 4)]
    return np.dstack(parts).reshape(len(frames), RINGS, ANGLES, -1)


def _channels(samples: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Coverage, and unit-norm contour, inner edges and colour, with directions measured from the radius."""

    def radial(pair: Floats, order: int) -> Floats:
        return (np.ascontiguousarray(pair).view(np.complex64) * _TURNS[:, None].conj() ** order).view(np.float32)

    def unit(values: Floats, floor: float) -> Floats:
        return values / np.sqrt(_integral(values**2) + floor**2)

    contour, inner = radial(samples[..., 1:3], 1), radial(samples[..., 3:5], 2)
    return samples[..., :1], unit(contour, 1e-3), unit(inner, 0.02), unit(samples[..., 5:], 0.02)


def _integral(values: Floats) -> Floats:
    return (values * _AREA).sum((1, 2, 3), keepdims=True)
