"""Paper that bends without stretching. Lengths are in any one unit; a flat sheet lies in z = 0 with y up."""

import numpy as np

from studio.geometry.arrays import Floats
from studio.geometry.pose import Pose, nearest_rotation

FACING = np.diag([1.0, -1.0, -1.0])
"""The rotation of an upright sheet that faces the camera."""


def sheet_grid(nodes: int, half: float = 0.5) -> Floats:
    """(nodes², 2): x and y from −half to half, by rows from the top left."""
    ramp = np.linspace(-half, half, nodes)
    return np.stack(np.meshgrid(ramp, -ramp), axis=-1).reshape(-1, 2)


def ruled_shift(flat: Floats, headings: Floats, slopes: Floats, reach: float) -> Floats:
    """How far points (n, m, 2) move, (n, m, 3), when n sheets bend about parallel lines. The origin stays.

    Each sheet is cut into equal strips from −reach to reach along its heading (n,), which rise at the angles
    `slopes` (n, strips). The outer strips go on for ever.
    """
    count, strips = slopes.shape
    width, along = 2 * reach / strips, np.stack([np.cos(headings), np.sin(headings)], axis=-1)
    rates = np.exp(1j * slopes) - 1
    starts = np.cumsum(rates, axis=1) - rates
    across = ((flat @ along[..., None])[..., 0] + reach) / width
    across = np.column_stack([np.full(count, strips / 2), across])
    strip, sheet = across.astype(int).clip(0, strips - 1), np.arange(count)[:, None]
    curve = width * (starts[sheet, strip] + (across - strip) * rates[sheet, strip])
    curve = (curve[:, 1:] - curve[:, :1])[..., None]
    return np.concatenate([curve.real * along[:, None], curve.imag], axis=-1)


def fitted_frame(points: Floats, flat: Floats, centres: Floats) -> Pose:
    """The frames at `centres` (n, 3) with the axes of the flat sheet (m, 2) that best fits each bent one (n, m, 3)."""
    moments = points.swapaxes(1, 2) @ np.pad(flat - flat.mean(0), ((0, 0), (0, 1)))
    return Pose(nearest_rotation(moments), centres)
