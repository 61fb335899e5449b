"""What a mesh or a scan seems to be: its unit, its up axis and its floors."""

from dataclasses import dataclass

import numpy as np

from studio.formats.cloud_chunks import Cloud
from studio.formats.units import metres_per
from studio.geometry.arrays import Floats, normalised
from studio.geometry.mesh import Mesh

_LIKELIHOOD = {"m": 1.0, "mm": 1.0, "cm": 0.5, "ft": 0.1, "in": 0.05}


@dataclass(frozen=True, eq=False)
class Survey:
    """Lengths are in metres, in the frame that `unit` and `up` give the venue."""

    unit: str
    unit_sure: bool
    up: str
    up_sure: bool
    bounds: Floats
    """(2, 3): the lowest and the highest corner, without stray points."""
    floor: float | None
    """The z of the lowest storey."""
    ceiling: float | None
    """The z of the ceiling over it."""
    storeys: tuple[float, ...]
    """The z of each floor."""
    spacing: float | None = None
    """Between a scan's points, once they are thinned."""
    strays: int = 0
    """How many of a scan's points lie beyond the bounds."""
    notes: tuple[str, ...] = ()
    """See `Mesh.notes`."""


def survey(source: Mesh | Cloud, unit: str | None = None, up: str | None = None) -> Survey:
    """Of a source in its file's own numbers and axes. A `unit` or `up` that is given is taken as sure."""
    from studio.coverage.scan_points import main_bounds
    from studio.coverage.source import upright

    unit = unit or (source.unit if isinstance(source, Cloud) else None)
    bounds = main_bounds(source) if isinstance(source, Cloud) else source.bounds
    up, up_sure = (up, True) if up else _likely_up(source, bounds)
    unit, unit_sure = (unit, True) if unit else _likely_unit(bounds[1] - bounds[0], "xyz".index(up[-1]))
    source = upright(source, metres_per(unit), up)
    if isinstance(source, Mesh):
        bounds, (storeys, ceiling), spacing, strays = source.bounds, _mesh_levels(source), None, 0
    else:
        bounds = main_bounds(source)
        storeys, ceiling, spacing, strays = _scan_levels(source, bounds)
    floor = storeys[0] if storeys else None
    notes = source.notes if isinstance(source, Mesh) else ()
    return Survey(unit, unit_sure, up, up_sure, bounds, floor, ceiling, tuple(storeys), spacing, strays, notes)


def _likely_unit(extent: Floats, axis: int) -> tuple[str, bool]:
    """The one that gives a building's height, or for a bare floor its length."""
    height, length = extent[axis], np.delete(extent, axis).max()
    scores = {}
    for unit, likelihood in _LIKELIHOOD.items():
        high, long = height * metres_per(unit), length * metres_per(unit)
        plausible = 2 <= long <= 1000 and high <= 40
        fit = np.exp(-0.5 * (np.log(high / 3.5) / 0.7) ** 2) if high >= 2 else 1e-3
        scores[unit] = likelihood * fit * plausible
    best = max(scores, key=scores.__getitem__)
    return best, bool(scores[best] > 0.02 and scores[best] >= 0.9 * sum(scores.values()))


def _likely_up(source: Mesh | Cloud, bounds: Floats) -> tuple[str, bool]:
    """The largest plane is taken for a floor or a ceiling, and the floor for the end that things stand on."""
    places, normals, areas = _patches(source, bounds)
    places = (places - bounds[0]) / np.maximum(bounds[1] - bounds[0], 1e-30)
    level = np.abs(normals) > 0.95
    profiles = [
        np.histogram(places[:, axis], 20, (-0.01, 1.01), weights=areas * level[:, axis])[0] for axis in range(3)
    ]
    planes = np.array([np.convolve(profile, [1, 1]).max() for profile in profiles])
    axis = int(planes.argmax()) if planes.max() > 1.6 * planes[2] else 2
    clear = planes[axis] > 1.2 * np.delete(planes, axis).max()
    lower, upper = (areas[np.abs(places[:, axis] - middle) < 0.18].sum() for middle in (0.32, 0.68))
    bottom, top = profiles[axis][:3].sum(), profiles[axis][-3:].sum()
    # Nothing is built without a floor, while a ceiling's lamps and beams can outweigh the furniture.
    flipped = bottom < 0.1 * top and upper >= 0.95 * lower
    doubtful = flipped or (upper > 1.2 * lower and top > 0.25 * bottom)
    return "-" * bool(flipped) + "xyz"[axis], bool(clear and not doubtful)


def _patches(source: Mesh | Cloud, bounds: Floats) -> tuple[Floats, Floats, Floats]:
    """Pieces of surface: places (n, 3), normals (n, 3) and areas."""
    from studio.coverage.scan_points import neighbourhoods, sample, thinned, tree_of

    if isinstance(source, Mesh):
        normals = np.concatenate([part.face_normals() for part in source.parts])
        return source.corners.mean(1), normalised(normals), np.linalg.norm(normals, axis=1)
    extent = bounds[1] - bounds[0]
    side = max(extent.max() / 500, float(np.cbrt(extent.prod() / 1e6)), 1e-4)
    points = thinned(Cloud(sample(source.points, 500_000), source.offset), bounds, side).points
    places = sample(points, 10_000)
    spacings, normals, planar = neighbourhoods(tree_of(points), places)
    return places, normals * planar[:, None], np.minimum(spacings, 2 * np.median(spacings)) ** 2


def _mesh_levels(mesh: Mesh) -> tuple[list[float], float | None]:
    from studio.coverage.block import Block
    from studio.coverage.floors import HEADROOM, STEP
    from studio.coverage.mesh_space import mesh_storeys
    from studio.coverage.solids import columns_of

    block = Block.around(mesh.bounds, max(0.25, float(mesh.extent.max()) / 300))
    surfaces = columns_of(block, mesh.corners).surfaces(block)
    storeys = mesh_storeys(surfaces, mesh.bounds)
    if not storeys:
        return [], None
    standing = (np.abs(surfaces.z - storeys[0]) < STEP) & (surfaces.headroom >= HEADROOM)
    ceilings = np.sort((surfaces.z + surfaces.headroom)[standing])
    roofed = ceilings[np.isfinite(ceilings)]
    return storeys, float(np.median(roofed)) if len(roofed) > 0.15 * len(ceilings) else None


def _scan_levels(cloud: Cloud, bounds: Floats) -> tuple[list[float], float | None, float | None, int]:
    from studio.coverage.scan_points import finest_resolution, thinned, tree_of
    from studio.coverage.scan_space import spacing_and_levels, too_large

    if too_large(bounds):
        return [], None, None, 0
    kept = thinned(cloud, bounds, finest_resolution(bounds))
    spacing, levels = spacing_and_levels(tree_of(kept.points))
    if levels is None:
        return [], None, spacing, kept.left_out
    return levels.storeys, levels.ceiling(levels.storeys[0]), spacing, kept.left_out
