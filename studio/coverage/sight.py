"""The voxels that one camera sees, a bit each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.geometry.arrays import Indices, Mask


@dataclass(frozen=True, eq=False)
class Voxels:
    """A set of a space's voxels."""

    shape: tuple[int, ...]
    bits: NDArray[np.uint8]

    @staticmethod
    def of(mask: Mask) -> "Voxels":
        return Voxels(mask.shape, np.packbits(mask, bitorder="little"))

    @property
    def mask(self) -> Mask:
        """[x, y, z]"""
        count = int(np.prod(self.shape))
        return np.unpackbits(self.bits, count=count, bitorder="little").view(bool).reshape(self.shape)

    def holds(self, flat: Indices) -> Mask:
        """Whether it has each of these voxels, given by their places in the flattened `mask`."""
        return (self.bits.take(flat >> 3) >> (flat.astype(np.uint8) & 7) & 1).view(bool)


@dataclass(frozen=True, eq=False)
class Sight:
    """The free voxels whose centres are in a camera's picture and range, with nothing solid in the way."""

    verified: Voxels
    unverified: Voxels | None = None
    """Those seen through unscanned space, which are not in `verified`. None if there are none."""
    obstruction: float | None = None
    """How far off something is, in metres, if it is close and fills most of the middle of the picture."""
