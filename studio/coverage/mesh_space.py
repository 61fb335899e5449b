"""The space of a mesh."""

import numpy as np
from scipy import ndimage

from studio.coverage.block import Block, checked_block
from studio.coverage.enclosure import enclosed, filled, indoors
from studio.coverage.floors import (
    HEADROOM,
    STEP,
    Surfaces,
    chosen_level,
    components,
    floor_heights,
    listed,
    neighbours,
    storey_notes,
    storeys,
    with_open_air,
)
from studio.coverage.paint import painted
from studio.coverage.prisms import cropped
from studio.coverage.raster import crossings, touched
from studio.coverage.solids import columns_of
from studio.coverage.space import Cell, Space
from studio.coverage.venue import Venue
from studio.geometry.arrays import Floats, Indices, Mask
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

_NARROWEST_ROOM = 0.9


def mesh_storeys(surfaces: Surfaces, bounds: Floats) -> list[float]:
    """Those between the corners (2, 3). There are none if all that one could stand on is the top of the mesh."""
    bottom, top = bounds[:, 2]
    levels = [level for level in storeys(surfaces) if bottom - STEP <= level <= top]
    return [level for level in levels if level < bottom + HEADROOM or level < top - 1]


def mesh_space(venue: Venue, mesh: Mesh, progress: Progress) -> Space:
    """Without the venue's shapes."""
    bounds = mesh.bounds if venue.crop is None else mesh.bounds.clip(*np.array(venue.crop))
    block = checked_block(bounds, venue.voxel_size)
    kept = painted(mesh)
    whole = kept[..., :3]
    if venue.crop is not None:
        kept = cropped(kept, np.array(venue.crop))
    if not len(kept):
        raise StudioError(f"The crop leaves nothing of {venue.path}.")

    progress.report("Finding the floor", 0.1)
    # The whole mesh says what is inside, since a crop cuts bodies and rooms open.
    columns = columns_of(block, whole)
    surfaces = columns.surfaces(block)
    levels = mesh_storeys(surfaces, bounds)
    if levels or (venue.floor_level is not None and venue.floor_level > bounds[0, 2] + 1):
        level = chosen_level(surfaces, levels, venue.floor_level)
        floor, notes = floor_heights(surfaces, levels, level), storey_notes(levels, level)
    else:
        level = bounds[0, 2] if venue.floor_level is None else venue.floor_level
        floor = np.full(surfaces.shape, level)
        notes = [f"The mesh has no floor, so one is assumed at z = {listed([level])} m."]
    roofed = columns.first_above(filled(floor) + HEADROOM) > -np.inf
    if roofed[np.isfinite(floor)].sum() <= np.isfinite(floor).sum() / 2:
        block = with_open_air(venue, bounds, level)

    progress.report("Filling the voxels", 0.4)
    occupied = touched(block, kept[..., :3]) | columns.inside(block)
    cuts = [_cut_links(block, whole, axis) for axis in range(3)]
    progress.report("Finding the rooms", 0.7)
    regions, ground = _regions(cuts), filled(floor)
    inside = indoors(np.isfinite(floor), _rooms(block, cuts, ground), roofed)
    if (np.isfinite(floor) & ~inside).sum() > 0.05 * np.isfinite(floor).sum():
        notes.append("Ground outside the walls is left out. Draw a floor shape to cover it.")
    has_roof = roofed[np.isfinite(floor) & inside].sum() > (np.isfinite(floor) & inside).sum() / 2
    if not has_roof:
        notes.append(f"The mesh has no roof, so air is counted up to {listed([block.bounds[1, 2] - level])} m high.")

    roof = surfaces.highest(surfaces.z > ground.ravel()[surfaces.columns] + HEADROOM)
    above = neighbours(levels, level)[1]
    top = np.fmin(surfaces.highest(np.abs(surfaces.z - above) <= STEP), np.where(has_roof, roof, np.nan))
    top = np.where(np.isnan(top) | (top < ground + HEADROOM), np.inf, top)
    air = block.between(ground, top) & ~occupied
    lowest = block.between(floor, floor + max(HEADROOM, block.size)) & air
    habitable = _habitable(block, regions, surfaces, floor, columns.first_above(floor + 1e-3))
    # Any other sealed region is a cavity in a wall or in furniture.
    occupied |= ~(habitable | _unsealed(regions, cuts))[regions]
    rooms = habitable & (np.bincount(regions[lowest], minlength=len(habitable)) > 0)
    free = air & rooms[regions] & (inside & _footprint(floor, surfaces))[..., None]

    floor = np.where((lowest & free).any(2), floor, np.nan)
    ceiling = columns.first_above(block.centres(2)[block.shape[2] - 1 - free[..., ::-1].argmax(2)])
    ceiling[np.isnan(floor) | (ceiling > bounds[1, 2] + 1e-3)] = np.nan
    cells = np.where(occupied, np.uint8(Cell.OCCUPIED), free.view(np.uint8))
    return Space(block.size, block.first, cells, floor, ceiling, block.triangles(kept), notes=(*mesh.notes, *notes))


def _footprint(floor: Floats, surfaces: Surfaces) -> Mask:
    """[x, y]: where there is floor or anything else."""
    return np.isfinite(floor) | np.isfinite(surfaces.highest(np.ones(len(surfaces.z), bool)))


def _cut_links(block: Block, corners: Floats, axis: int) -> Mask:
    """Whether a triangle parts each voxel's centre from the one before it. There is one more along the axis."""
    u, v, places, _ = crossings(block, corners, axis)
    links = np.floor(places + 0.5).astype(np.int64)
    within = (links >= 0) & (links <= block.shape[axis])
    cuts = np.zeros(np.add(block.shape, np.arange(3) == axis), bool)
    np.moveaxis(cuts, axis, 2)[u[within], v[within], links[within]] = True
    return cuts


def _regions(cuts: list[Mask]) -> Indices:
    """[x, y, z]: a number that is shared by voxels whose centres are connected."""
    starts = cuts[2][..., :-1].copy()
    starts[..., 0] = True
    runs = (np.cumsum(starts, dtype=np.int32) - 1).reshape(starts.shape)
    links = []
    for axis in (0, 1):
        cut, start, run = (np.moveaxis(values, axis, 0) for values in (cuts[axis], starts, runs))
        # One link between two upright runs is enough.
        new = ~cut[1:-1] & (start[1:] | start[:-1] | np.roll(cut[1:-1], 1, 2))
        links.append(np.stack([run[:-1][new], run[1:][new]]))
    return components(int(runs[-1, -1, -1]) + 1, *np.hstack(links))[runs]


def _rooms(block: Block, cuts: list[Mask], ground: Floats) -> Mask:
    """[x, y]: what the walls enclose, found on a map with a cell for each link too, as a wall may touch no voxel."""
    band = block.between(ground + STEP, ground + max(HEADROOM, STEP + block.size))
    walls = np.zeros((2 * block.shape[0] + 1, 2 * block.shape[1] + 1), bool)
    walls[::2, 1::2] = (cuts[0] & np.pad(band, ((0, 1), (0, 0), (0, 0)), "edge")).any(2)
    walls[1::2, ::2] = (cuts[1] & np.pad(band, ((0, 0), (0, 1), (0, 0)), "edge")).any(2)
    walls[::2, ::2] = ndimage.binary_dilation(walls)[::2, ::2]
    return enclosed(walls, block.size / 2)[1::2, 1::2]


def _habitable(block: Block, regions: Indices, surfaces: Surfaces, floor: Floats, overhead: Floats) -> Mask:
    """For each region, whether there is a place to stand in it. `overhead` is the z of what is next over the floor."""
    bottom, top = block.bounds[:, 2]
    standing = (surfaces.headroom >= HEADROOM) & (surfaces.z < top) & (surfaces.z + surfaces.headroom > bottom)
    floored = np.flatnonzero(np.isfinite(floor) & ~(overhead - floor < HEADROOM))
    x, y = np.divmod(np.r_[surfaces.columns[standing], floored], floor.shape[1])
    z = block.layers(np.r_[surfaces.z[standing], floor.ravel()[floored]] + HEADROOM / 2)
    span = max(round(_NARROWEST_ROOM / block.size) - 1, 0)
    fits = (x + span < block.shape[0]) & (y + span < block.shape[1])
    x, y, z = x[fits], y[fits], z[fits]
    region, steps = regions[x, y, z], (0, span // 2, span)
    wide = np.all([regions[x + i, y + j, z] == region for i in steps for j in steps], 0)
    return np.bincount(region[wide], minlength=regions.max() + 1) > 0


def _unsealed(regions: Indices, cuts: list[Mask]) -> Mask:
    """For each region, whether it leads out of the block."""
    sides = [(np.moveaxis(regions, axis, 0), np.moveaxis(cuts[axis], axis, 0)) for axis in range(3)]
    ends = [region[end][~cut[end]] for region, cut in sides for end in (0, -1)]
    return np.bincount(np.concatenate(ends), minlength=regions.max() + 1) > 0
