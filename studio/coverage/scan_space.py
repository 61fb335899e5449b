"""The space of a scan."""

import numpy as np
from scipy.spatial import KDTree

from studio.coverage.block import checked_block
from studio.coverage.floors import HEADROOM, STEP, listed, storey_notes, with_open_air
from studio.coverage.scan_floor import Levels, find_levels, floor_maps
from studio.coverage.scan_points import (
    NEIGHBOURS,
    finest_resolution,
    neighbourhoods,
    sample,
    scan_bounds,
    thinned,
    tree_of,
)
from studio.coverage.scan_solid import solid_of
from studio.coverage.skin import unscanned_border
from studio.coverage.space import Cell, Space
from studio.coverage.venue import Venue
from studio.formats.cloud import Cloud
from studio.geometry.arrays import Floats
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

LARGEST_AREA = 250_000
LARGEST_VOLUME = 4_000_000


def too_large(bounds: Floats) -> bool:
    """Whether a scan between these corners (2, 3) is past the limits, which are in square and cubic metres."""
    sides = np.maximum(bounds[1] - bounds[0], (10, 10, 1))
    return bool(sides[:2].prod() > LARGEST_AREA or sides.prod() > LARGEST_VOLUME)


def spacing_and_levels(tree: KDTree) -> tuple[float, Levels | None]:
    """Of thinned points. There are no levels if no surface is level."""
    points = sample(tree.data, 20_000)
    spacings, normals, planar = neighbourhoods(tree, points)
    spacing, level = float(np.median(spacings)), planar & (np.abs(normals[:, 2]) > 0.9)
    areas = np.minimum(spacings[level], 3 * spacing) ** 2
    return spacing, find_levels(points[level], areas) if level.sum() >= NEIGHBOURS else None


def scan_space(venue: Venue, cloud: Cloud, progress: Progress) -> Space:
    """Without the venue's shapes."""
    name, bounds = venue.path or "the scan", scan_bounds(venue, cloud)
    block = checked_block(bounds, venue.voxel_size)
    if too_large(bounds):
        raise StudioError(
            f"The scan measures {' × '.join(f'{side:,.0f}' for side in bounds[1] - bounds[0])} m, and the limit is "
            f"{LARGEST_AREA:,} m² and {LARGEST_VOLUME:,} m³ at any voxel size. Check its unit, or crop it."
        )
    progress.report("Thinning the points", 0.1)
    kept = thinned(cloud, bounds, finest_resolution(bounds))
    if len(kept.points) <= NEIGHBOURS:
        raise StudioError(f"Too little of {name} is left to build a venue from. Check its unit and crop.")

    progress.report("Finding the floor", 0.3)
    tree = tree_of(kept.points)
    spacing, levels = spacing_and_levels(tree)
    notes = []
    if levels is None or (levels.storeys[0] > bounds[0, 2] + HEADROOM and len(levels.planes) == 1):
        bottom = float(np.quantile(kept.points[:, 2], 0.005)) if venue.floor_level is None else venue.floor_level
        levels = Levels(np.zeros(2), np.zeros(2), [bottom], [] if levels is None else levels.planes)
        notes.append(f"The scan shows no floor, so one is assumed at z = {listed([bottom])} m.")
    level = _level(levels, venue.floor_level)
    maps = floor_maps(kept.points, spacing, levels, level)
    floor, air_from, ceiling = (maps.on(block, z) for z in (maps.floor, maps.air_from, maps.ceiling))
    if np.isnan(ceiling).all():
        block = with_open_air(venue, bounds, level)
        notes.append(f"The scan has no ceiling, so air is counted up to {listed([block.bounds[1, 2] - level])} m high.")

    progress.report("Closing the surfaces", 0.5)
    solid = solid_of(tree, spacing, kept.resolution)
    progress.report("Filling the voxels", 0.9)
    cells = block.between(air_from, np.where(np.isnan(ceiling), np.inf, ceiling)).astype(np.uint8)
    # The maps' cells straddle the outer walls, so air at their edge must be shown to lie on the inner side.
    rim, inner = maps.rim(block)
    column, z = np.nonzero(solid.parts((rim + 0.5) * block.size + block.origin[:2], inner, block.centres(2)))
    cells[*rim[column].T, z] = Cell.UNKNOWN
    cells[solid.at_centres(block)] = Cell.OCCUPIED
    cells[tuple(block.local(kept.points).astype(np.int64).clip(0, np.subtract(block.shape, 1)).T)] = Cell.OCCUPIED
    floor[~(block.between(floor, floor + max(HEADROOM, 2 * block.size)) & (cells == Cell.FREE)).any(2)] = np.nan
    ceiling[np.isnan(floor)] = np.nan

    clearance = 2 * solid.block.size
    if kept.left_out:
        notes.append(f"{kept.left_out:,} {'points outside the crop' if venue.crop else 'stray points'} are left out.")
    if (tilt := np.degrees(np.arctan(np.hypot(*levels.slope)))) >= 0.3:
        notes.append(f"The floor is tilted by {tilt:.1f}°. Heights are measured from it.")
    notes += storey_notes(levels.storeys, level)
    notes.append(
        f"To stop sight lines between points, surfaces are up to {100 * clearance:.0f} cm thicker than scanned, and "
        "narrow gaps are closed. Air counts as free where the scan shows the floor below it or the ceiling above it."
    )
    if clearance > 0.3:
        notes.append("The scan is so large that narrow doors may be closed too. Crop it to keep them open.")
    if spacing > 0.25:
        notes.append(f"The points are {100 * spacing:.0f} cm apart, too far to be sure that walls stop every line.")
    triangles, border = block.triangles(solid.corners), unscanned_border(block, cells)
    return Space(block.size, block.first, cells, floor, ceiling, triangles, border, clearance, tuple(notes))


def _level(levels: Levels, wanted: float | None) -> float:
    if wanted is None:
        return levels.storeys[0]
    nearest = min([*levels.storeys, *levels.planes], key=lambda level: abs(level - wanted))
    storey = min(levels.storeys, key=lambda level: abs(level - wanted))
    return next((level for level in (storey, nearest) if abs(level - wanted) <= STEP), wanted)
