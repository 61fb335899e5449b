"""The space of a floor plan, which is all in the shapes drawn on it."""

from dataclasses import replace

import numpy as np

from studio.coverage.block import Block, checked_block
from studio.coverage.editing import covered, edited
from studio.coverage.enclosure import enclosed
from studio.coverage.floors import HEADROOM, STEP
from studio.coverage.prisms import NO_TRIANGLES, shape_bounds, sheet
from studio.coverage.skin import rectangles
from studio.coverage.space import Cell, Space
from studio.coverage.venue import Venue
from studio.geometry.arrays import Floats, Mask
from studio.runtime.errors import StudioError

_NO_FLOOR = "The plan has no floor yet. Draw walls around it, or a floor area."


def plan_space(venue: Venue) -> Space:
    level = venue.floor_level or 0.0
    if not venue.plan_height > 0:
        raise StudioError(f"The plan's ceiling height must be above zero, not {venue.plan_height:g} m.")
    top = level + venue.plan_height
    boxes = np.array([shape_bounds(shape) for shape in venue.shapes if shape.kind != "erase"])
    if not len(boxes):
        raise StudioError(_NO_FLOOR)
    bounds = np.array([[*boxes[:, 0, :2].min(0), level], [*boxes[:, 1, :2].max(0), top]])
    whole = checked_block(bounds, venue.voxel_size)
    walls = [shape for shape in venue.shapes if shape.kind in ("wall", "obstacle")]
    # Erasures are left out here, since a doorway of any width leaves a room a room.
    standing = edited(_empty(whole, level, top), walls, None).cells == Cell.OCCUPIED
    blocked = standing[..., whole.centres(2) < level + max(HEADROOM + STEP, whole.size)].any(2)
    drawn = covered(whole, [shape for shape in venue.shapes if shape.kind == "floor"])
    inside = enclosed(blocked, whole.size) | drawn
    if not inside.any():
        raise StudioError(_NO_FLOOR)

    block = whole
    if venue.crop is not None:
        kept = bounds.clip(*np.array(venue.crop))
        if (kept[1] <= kept[0]).any():
            raise StudioError("The crop leaves nothing of the plan.")
        block = Block.around(kept, whole.size)
        x, y, _ = block.first - whole.first
        inside = inside[x : x + block.shape[0], y : y + block.shape[1]]
    space = _empty(block, level, top)
    space.cells[~inside], space.floor[~inside] = Cell.UNKNOWN, np.nan
    space = edited(space, venue.shapes, venue.crop)
    inside = np.isfinite(space.floor) | (space.cells != Cell.UNKNOWN).any(2)
    block = Block.of(space)
    shapes = space.solid.corners(space.origin)
    solid = block.triangles(np.concatenate([shapes, *(_slab(block, inside, z) for z in (level, top))]))
    return replace(space, solid=solid, notes=(f"The ceiling is flat and {venue.plan_height:g} m high.",))


def _empty(block: Block, level: float, top: float) -> Space:
    floor, ceiling = np.full(block.shape[:2], float(level)), np.full(block.shape[:2], float(top))
    cells = block.between(floor, ceiling).astype(np.uint8)
    return Space(block.size, block.first, cells, floor, ceiling, block.triangles(NO_TRIANGLES))


def _slab(block: Block, inside: Mask, z: float) -> Floats:
    x, y = np.nonzero(inside)
    _, x0, x1, y0, y1 = rectangles(np.zeros_like(x), x, y)
    pieces = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).transpose(2, 0, 1)
    return sheet(pieces * block.size + block.origin[:2], z)
