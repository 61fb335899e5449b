"""Masks small enough to keep by the ten thousand."""

import zlib
from dataclasses import dataclass

import numpy as np

from studio.geometry.arrays import Mask
from studio.geometry.box import Box


@dataclass(frozen=True)
class PackedMask:
    """The rectangle of a mask that holds its true pixels; `left` and `top` are its first column and row."""

    left: int
    top: int
    width: int
    height: int
    bits: bytes
    """One bit a pixel, row by row, highest bit first, compressed with zlib."""

    @staticmethod
    def pack(mask: Mask, left: int = 0, top: int = 0) -> "PackedMask | None":
        """From a mask whose first pixel lies at (`left`, `top`) in the photo. An empty mask gives None."""
        if not mask.any():
            return None
        box = Box.around(mask)
        x, y, width, height = round(box.x + 0.5), round(box.y + 0.5), int(box.width), int(box.height)
        bits = np.packbits(mask[y : y + height, x : x + width])
        return PackedMask(left + x, top + y, width, height, zlib.compress(bits.tobytes()))

    @property
    def box(self) -> Box:
        """The outer edges of the rectangle."""
        return Box(self.left - 0.5, self.top - 0.5, self.width, self.height)

    def reaches_border(self, width: int, height: int) -> bool:
        """Of a photo of that size."""
        return min(self.left, self.top, width - self.left - self.width, height - self.top - self.height) <= 0

    def crop(self) -> Mask:
        """The rectangle's pixels, (height, width)."""
        bits = np.frombuffer(zlib.decompress(self.bits), np.uint8)
        return np.unpackbits(bits, count=self.width * self.height).reshape(self.height, self.width).view(bool)

    def unpack(self, width: int, height: int, left: int = 0, top: int = 0) -> Mask:
        """The whole photo's mask, or that of a part of the photo which contains the rectangle."""
        mask = np.zeros((height, width), bool)
        x, y = self.left - left, self.top - top
        mask[y : y + self.height, x : x + self.width] = self.crop()
        return mask
