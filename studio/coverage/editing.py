"""Drawn shapes applied to a finished space, which is much quicker than building it again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from studio.coverage.block import GRAZE, Block, checked_block
from studio.coverage.enclosure import filled
from studio.coverage.floors import HEADROOM, OPEN_AIR, STEP
from studio.coverage.paint import joined
from studio.coverage.prisms import cropped, erased, footprint, near, prism, shape_bounds, sheet
from studio.coverage.raster import crossings, touched, touched_runs
from studio.coverage.skin import unscanned_border
from studio.coverage.space import Cell, Space
from studio.coverage.venue import Corner, Shape
from studio.geometry.arrays import Floats, Indices, Mask


def edited(space: Space, shapes: Sequence[Shape], crop: tuple[Corner, Corner] | None) -> Space:
    if not shapes:
        return space
    parts: list[Floats] = [space.solid.corners(space.origin)]
    space = _enlarged(space, [shape for shape in shapes if shape.kind == "floor"], crop)
    block, cells, floor, ceiling = Block.of(space), space.cells, space.floor, space.ceiling
    ground, roof = filled(floor).copy(), filled(ceiling).copy()
    for shape in shapes:
        if shape.kind == "floor":
            _lay_floor(space, shape, ground)
        elif shape.kind == "erase":
            parts = [_erase(space, shape, joined(parts), ground, roof)]
        else:
            parts.append(prism(shape) if crop is None else cropped(prism(shape), np.array(crop)))
            x, y = _touched_columns(block, shape)
            cells[x, y, _layers(block, shape)] = Cell.OCCUPIED
            x, y = _covered_columns(block, shape)
            buried = (shape.bottom <= floor[x, y] + STEP) & (shape.top > floor[x, y])
            floor[x[buried], y[buried]] = shape.top if shape.top - shape.bottom <= STEP else np.nan
    ceiling[np.isnan(floor)] = np.nan
    unscanned = None if space.unscanned is None else unscanned_border(block, cells)
    return replace(space, solid=block.triangles(joined(parts)), unscanned=unscanned)


def covered(block: Block, shapes: Sequence[Shape]) -> Mask:
    """[x, y]: the columns whose centres are in any of the shapes."""
    marks = np.zeros(block.shape[:2], bool)
    for shape in shapes:
        marks[_covered_columns(block, shape)] = True
    return marks


def _enlarged(space: Space, floors: list[Shape], crop: tuple[Corner, Corner] | None) -> Space:
    """A copy, with room for floor that is drawn beyond it."""
    bounds = Block.of(space).bounds
    for shape in floors:
        low, high = shape_bounds(shape) if crop is None else shape_bounds(shape).clip(*np.array(crop))
        high[2] = low[2] + HEADROOM
        bounds = np.array([np.minimum(bounds[0], low), np.maximum(bounds[1], high)])
    block = checked_block(bounds, space.size)
    before = space.first - block.first
    margins = np.stack([before, block.shape - before - space.cells.shape], 1)
    floor, ceiling = (np.pad(z, margins[:2], constant_values=np.nan) for z in (space.floor, space.ceiling))
    return replace(space, first=block.first, cells=np.pad(space.cells, margins), floor=floor, ceiling=ceiling)


def _lay_floor(space: Space, shape: Shape, ground: Floats) -> None:
    block = Block.of(space)
    x, y = _covered_columns(block, shape)
    # A drawn floor follows the real one where they about agree, which may be tilted.
    z = np.where(np.abs(ground[x, y] - shape.bottom) <= STEP, ground[x, y], shape.bottom)
    top = filled(space.ceiling)[x, y]
    air = block.between(z, np.where(top > z + HEADROOM, top, np.maximum(shape.top, z + OPEN_AIR)))
    column = space.cells[x, y]
    column[air & (column == Cell.UNKNOWN)] = Cell.FREE
    space.cells[x, y] = column
    clear = (block.between(z, z + max(HEADROOM, block.size)) & (column == Cell.FREE)).any(1)
    space.floor[x[clear], y[clear]] = ground[x[clear], y[clear]] = z[clear]


def _erase(space: Space, shape: Shape, corners: Floats, ground: Floats, roof: Floats) -> Floats:
    """Clears the space's voxels, and gives the triangles that are left."""
    block, margin = Block.of(space), space.clearance + 1e-4
    x, y = _touched_columns(block, shape)
    # An erasure from the floor to the ceiling is meant to leave both.
    under, over = ground[x, y], roof[x, y]
    sunk = (under - shape.bottom > STEP + margin) & (under < shape.top)
    bottom = np.max(under[under - shape.bottom <= STEP + margin] + margin, initial=shape.bottom)
    top = np.min(over[np.abs(over - shape.top) <= margin] - margin, initial=shape.top)
    if top <= bottom:
        return corners
    shape = replace(shape, bottom=float(bottom), top=float(top))
    corners = erased(corners, shape)
    layers = _layers(block, shape)
    if not len(x) or layers.start >= layers.stop:
        return corners

    low, high = np.array([x.min(), y.min(), layers.start]), np.array([x.max() + 1, y.max() + 1, layers.stop])
    part = Block.around((block.first + np.array([low, high])) * block.size, block.size)
    left = touched(part, corners[near(corners, part.bounds), :, :3])[x - low[0], y - low[1]]
    air = part.between(under, np.where(np.isnan(over), np.inf, over))
    column = space.cells[x, y, layers]
    cleared = (column == Cell.OCCUPIED) & ~left
    # What stood on no scanned floor leaves unscanned space.
    known = np.ones(len(x), bool) if space.unscanned is None else _beside_free(space, x, y)
    column[cleared] = Cell.UNKNOWN
    column[(cleared if space.unscanned is None else column == Cell.UNKNOWN) & air & known[:, None]] = Cell.FREE
    space.cells[x, y, layers] = column
    bare = np.isnan(space.floor[x, y]) & (bottom <= under + margin + STEP) & (column == Cell.FREE).any(1)
    space.floor[x[bare], y[bare]], space.ceiling[x[bare], y[bare]] = under[bare], over[bare]
    opened = (bottom < over) & (over < top)
    space.ceiling[x[opened], y[opened]] = np.nan
    x, y = x[sunk], y[sunk]
    space.floor[x, y] = np.nan
    space.cells[x, y] = np.where(space.cells[x, y] == Cell.FREE, Cell.UNKNOWN, space.cells[x, y])
    return corners


def _beside_free(space: Space, x: Indices, y: Indices) -> Mask:
    """Whether each column has free air, or matter that reaches its ceiling."""
    column = space.cells[x, y]
    return (column == Cell.FREE).any(1) | ((column == Cell.OCCUPIED).mean(1) > 0.5)


def _layers(block: Block, shape: Shape) -> slice:
    low, high = ((z - block.origin[2]) / block.size for z in (shape.bottom, shape.top))
    return slice(*np.clip([np.floor(low + GRAZE), np.ceil(high - GRAZE)], 0, block.shape[2]).astype(int).tolist())


def _touched_columns(block: Block, shape: Shape) -> tuple[Indices, Indices]:
    runs = list(touched_runs(block, sheet(footprint(shape), block.centres(2)[0])))
    return np.concatenate([run[0] for run in runs]), np.concatenate([run[1] for run in runs])


def _covered_columns(block: Block, shape: Shape) -> tuple[Indices, Indices]:
    return crossings(block, sheet(footprint(shape), 0), 2)[:2]
