"""The ways in which mesh files store colours."""

import numpy as np
from numpy.typing import ArrayLike

from studio.geometry.arrays import Floats, Pixels


def colour_fractions(colours: ArrayLike) -> Floats:
    """Bytes, 16-bit integers or fractions (..., 3 or 4) as fractions (..., 3)."""
    values = np.asarray(colours)[..., :3]
    if values.dtype.kind == "f":
        # Some exporters write 0 to 255 as floats; others overshoot 1 slightly.
        return np.clip(np.nan_to_num(values) / (255 if (values > 2).any() else 1), 0, 1)
    return np.clip(values / (65535 if (values > 255).any() else 255), 0, 1)


def colour_bytes(fractions: Floats) -> Pixels:
    return np.rint(fractions * 255).astype(np.uint8)


def srgb_from_linear(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def linear_from_srgb(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
