"""Which part of a map [x, y] is indoors. `pitch` is the side of a map's cells in metres."""

import numpy as np
from scipy import ndimage

from studio.geometry.arrays import Floats, Mask

WIDEST_GATE = 5.0
"""In metres. A wider gap in an outer wall leaves a building open."""


def distance_to(marked: Mask, pitch: float) -> Floats:
    """From each cell to the nearest marked one."""
    return ndimage.distance_transform_edt(~marked, pitch) if marked.any() else np.full(marked.shape, np.inf)


def filled(values: Floats) -> Floats:
    """Each NaN replaced by the nearest number, if there is one."""
    missing = np.isnan(values)
    if missing.all() or not missing.any():
        return values
    return values[tuple(ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True))]


def parts_with(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of a mask that hold a seed."""
    labels = ndimage.label(mask)[0]
    return mask & np.isin(labels, np.unique(labels[seeds]))


def large_parts(mask: Mask, area: float, pitch: float) -> Mask:
    """The connected parts of at least `area` square metres."""
    labels = ndimage.label(mask)[0]
    return mask & (np.bincount(labels.ravel()) * pitch**2 >= area)[labels]


def enclosed(walls: Mask, pitch: float) -> Mask:
    """The rooms, with their walls: all that a disc rolled in from outside cannot reach, but for outer corners."""
    radius = max(WIDEST_GATE / 2, pitch)
    margin = int(radius / pitch) + 3
    walls = np.pad(walls, margin)
    labels = ndimage.label(distance_to(walls, pitch) > radius + pitch)[0]
    outside = (distance_to(labels == labels[0, 0], pitch) <= radius + pitch) & ~walls
    pockets, count = ndimage.label(~outside & ~walls)
    mouth, sides = (np.bincount(pockets[ndimage.binary_dilation(by)], minlength=count + 1) for by in (outside, walls))
    rooms = (4 * mouth < sides)[pockets] & (pockets > 0)
    return (rooms | parts_with(walls, ndimage.binary_dilation(rooms)))[margin:-margin, margin:-margin]


def indoors(floor: Mask, rooms: Mask, roofed: Mask) -> Mask:
    """The `rooms` if they are the venue, or everywhere if they are only booths on an open floor."""
    inner, outer = floor & rooms, floor & ~rooms
    has_roof = (inner & roofed).sum() > inner.sum() / 2
    if inner.sum() <= floor.sum() * (0.1 if has_roof else 0.5):
        return np.ones_like(floor)
    # A little roof beyond the walls is the eaves. Much of it is a hall with an open side.
    return rooms | roofed if (outer & roofed).sum() > 0.3 * inner.sum() else rooms
