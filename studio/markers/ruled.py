"""Paper that is bent about parallel lines: cylinders, folds and waves."""

from functools import cache

import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.geometry.bending import ruled_shift
from studio.geometry.pose import Pose, nearest_rotation
from studio.markers.edge_cue import EdgeCue
from studio.markers.sheets import Sheets

STRIPS, REACH = 20, 0.65
CURVATURE, CHANGE = 0.3, 0.15
"""The usual angle between neighbouring strips, and the usual difference between two such angles."""
HEADINGS, JOINTS = 12, 9
"""Of the first, linear fit: directions that are tried, and points along the profile."""
_WIDTH = 2 * REACH / STRIPS
_STARTS = np.arange(STRIPS) * _WIDTH - REACH
_LEAST, _MOST = np.append(-np.inf, np.zeros(STRIPS - 1)), np.append(np.full(STRIPS - 1, _WIDTH), np.inf)


class Ruled(Sheets):
    """The bends are the heading, then the slopes of the strips, as `ruled_shift` takes them."""

    def shifts(self, places: Floats) -> Floats:
        return ruled_shift(places[..., :2], self.bends[:, 0], self.bends[:, 1:], REACH)

    def by_bends(self, places: Floats, shifts: Floats, pulls: Floats) -> Floats:
        # x + iy with x along the heading; within the profile, x + iz.
        heading, rates = np.exp(-1j * self.bends[:, :1]), np.exp(1j * self.bends[:, 1:])
        place, shift, pull = ((each[..., 0] + 1j * each[..., 1]) * heading for each in (places, shifts, pulls))
        in_profile = pull.real - 1j * pulls[..., 2]
        here = np.take_along_axis(rates, ((place.real + REACH) / _WIDTH).astype(int).clip(0, STRIPS - 1), 1)
        by_heading = (in_profile * (here - 1)).real * place.imag + pull.imag * shift.real
        lengths = np.minimum(np.maximum(place.real[..., None] - _STARTS, _LEAST), _MOST) - (-_STARTS).clip(
            _LEAST, _MOST
        )
        by_slopes = np.stack([pulls[..., 2], -pull.real], -1) @ np.stack([rates.real, rates.imag], 1) * lengths
        return np.dstack([by_heading, by_slopes])

    def inverted(self) -> Floats:
        return self.bends * np.append(1, -np.ones(STRIPS))


@cache
def stiffness() -> Floats:
    """The precision of the bends. The slopes' sum is held, since it only repeats a turn of the pose."""
    first, second = (np.diff(np.eye(STRIPS), order, axis=0) for order in (1, 2))
    precision = np.pad(first.T @ first / CURVATURE**2 + second.T @ second / CHANGE**2 + 0.005, ((1, 0), (1, 0)))
    precision[0, 0] = 1e-3
    return precision


def first_guess(cue: EdgeCue, camera_from_marker: Pose) -> Ruled:
    """Sheets whose depths come from perspective alone.

    Foreshortening tells how steep each strip is, but not whether it rises or falls, which gives a fit many minima.
    If the strips may stretch, the points are linear in the unknowns, and there is just one.
    """
    count = len(cue.places)
    headings = np.tile(np.arange(HEADINGS) * np.pi / HEADINGS, (count, 1))
    for step in (np.pi / HEADINGS / 3, np.pi / HEADINGS / 9, 0):
        costs, solutions = _linear_fits(cue, camera_from_marker, headings)
        best = np.arange(count), costs.argmin(1)
        headings = headings[best][:, None] + step * np.array([-1, 0, 1])
    joints, axes, heading = solutions[best][:, :-1], solutions[best][:, -1], headings[:, 1]
    tangents = np.diff(joints, axis=1)
    forward = normalised(np.cross(axes, np.cross(tangents[:, 1:-1].mean(1), axes)))
    frame = nearest_rotation(np.stack([forward, normalised(axes), normalised(np.cross(forward, axes))], -1))
    in_frame = tangents @ frame
    angles = np.arctan2(in_frame[..., 2], np.maximum(in_frame[..., 0], 0.01))
    middles = np.linspace(-REACH, REACH, 2 * JOINTS - 1)[1::2]
    slopes = [np.interp(_STARTS + _WIDTH / 2, middles, own) for own in angles]
    cos, sin = np.cos(heading)[:, None], np.sin(heading)[:, None]
    along, across, normal = np.moveaxis(frame, -1, 0)
    rotation = np.stack([cos * along - sin * across, sin * along + cos * across, normal], -1)
    origins = joints[:, JOINTS // 2] / np.linalg.norm(axes, axis=1, keepdims=True)
    return Ruled(Pose(rotation, origins), np.column_stack([heading, slopes]), np.zeros(count))


def _linear_fits(cue: EdgeCue, camera_from_marker: Pose, headings: Floats) -> tuple[Floats, Floats]:
    """For headings (n, h): costs (n, h), and the profile's joints followed by the axis, (n, h, JOINTS + 1, 3)."""
    place = (cue.places[..., 0] + 1j * cue.places[..., 1])[:, None] * np.exp(-1j * headings)[..., None]
    along = (place.real.clip(-REACH, REACH)[..., None] + REACH) * (JOINTS - 1) / (2 * REACH)
    shares = np.concatenate([np.maximum(1 - np.abs(along - np.arange(JOINTS)), 0), place.imag[..., None]], -1)
    distances = np.linalg.norm(camera_from_marker.translation, axis=1, keepdims=True)
    scaled = cue.normals * (cue.trust / distances)[..., None]
    rows = (shares[..., None] * scaled[:, None, :, None]).reshape(*place.shape, -1)
    second = np.pad(np.diff(np.eye(JOINTS), 2, axis=0), ((0, 0), (0, 1))) / (CURVATURE * 2 * REACH / (JOINTS - 1))
    normal = rows.swapaxes(-1, -2) @ rows + np.kron(second.T @ second, np.eye(3))
    # The edges fit any size of sheet, so the mean depth of the profile is held.
    held = (shares.mean(2)[..., None] * (camera_from_marker.translation / distances**2)[:, None, None]).reshape(
        *headings.shape, -1
    )
    solutions = np.linalg.solve(normal + 1e-6 * np.eye(normal.shape[-1]), held[..., None])[..., 0]
    costs = 1 / (solutions * held).sum(-1)
    return costs, (solutions * costs[..., None]).reshape(*headings.shape, -1, 3)


def refolded(sheets: Ruled) -> Ruled:
    """Two more starts for each, in two stacks joined: its far part mirrored in depth, which the photo hardly shows.

    That part begins at the sharpest bend, or where the sheet most nearly faces the camera.
    """
    poses, headings, slopes = sheets.camera_from_paper, sheets.bends[:, :1], sheets.bends[:, 1:]
    sight = (poses.translation[:, None] @ poses.rotation)[:, 0]
    facing = np.arctan(-(sight[:, :1] * np.cos(headings) + sight[:, 1:2] * np.sin(headings)) / sight[:, 2:])
    inner = slice(STRIPS // 5, -(STRIPS // 5))
    cuts = np.abs(np.gradient(slopes, axis=1))[:, inner].argmax(1), np.abs(slopes - facing)[:, inner].argmin(1)
    starts = []
    for cut in cuts:
        beyond = np.arange(STRIPS) > cut[:, None] + inner.start
        far = np.where(cut[:, None] + inner.start >= STRIPS // 2, beyond, ~beyond)
        starts.append(Ruled(poses, np.hstack([headings, np.where(far, 2 * facing - slopes, slopes)]), sheets.bleeds))
    return starts[0].joined(starts[1])
