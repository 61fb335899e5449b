"""A coverage as text and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from studio.coverage.aiming import angles
from studio.coverage.camera_list import placed_fields
from studio.coverage.coverage import Coverage
from studio.coverage.layout import PlacedCamera
from studio.coverage.summary import Summary, percent
from studio.formats.plan import Drawing
from studio.operations.sites import Site
from studio.operations.voxels import Voxel

if TYPE_CHECKING:
    from studio.coverage.survey import Survey

SPOTS_LISTED = 5


def coverage_json(site: Site, found: Coverage, summaries: Mapping[str, Summary]) -> dict[str, Any]:
    """The first of `summaries` is that of `found`."""
    space, summary = found.space, next(iter(summaries.values()))
    keys = ("share", "covered_fraction", "zones", "camera_total")
    return asdict(summary) | {
        "origin": space.origin.tolist(),
        "voxel_size": space.size,
        "shape": list(space.cells.shape),
        "notes": _notes(site, found, summary),
        "layouts": [{"name": name} | {key: asdict(each)[key] for key in keys} for name, each in summaries.items()],
    }


def camera_json(placed: PlacedCamera) -> dict[str, Any]:
    return placed_fields(placed) | {"position": placed.venue_from_camera.translation.tolist()}


def described(
    site: Site,
    found: Coverage,
    summaries: Mapping[str, Summary],
    voxels: Sequence[Voxel],
    written: Sequence[str],
    cameras: str = "",
) -> str:
    summary, space = next(iter(summaries.values())), found.space
    headline = [
        f"{zone.name}: {percent(zone.share)} of {zone.area:,.1f} m²\n  {zone.definition}" for zone in summary.zones
    ]
    if len(summary.zones) != 1:
        headline.append(f"All zones: {percent(summary.share)} of {summary.area:,.1f} m²\n  {summary.definition}")
    spots = [f"  {spot.area:7.2f} m² at {_numbers(spot.centre[:2])} in {spot.zone}" for spot in summary.blind_spots]
    grid = (
        f"The grid has {' × '.join(map(str, space.cells.shape))} voxels of {space.size:g} m. Of the "
        f"{summary.free_voxels:,} free ones at all heights, a camera sees {percent(summary.covered_fraction)}."
    )
    paragraphs = [
        headline,
        [_side_by_side(summaries)] * (len(summaries) > 1),
        [cameras] * bool(cameras),
        ["The largest blind spots:", *spots[:SPOTS_LISTED]] * bool(spots),
        *map(_voxel_lines, voxels),
        [grid, *_notes(site, found, summary)],
        [f"Wrote {', '.join(written)}"] * bool(written),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def camera_table(cameras: Sequence[PlacedCamera]) -> str:
    rows = [["Camera", "x", "y", "z", "Pan", "Tilt", "Roll", "Pixels", "Field"]]
    for placed in cameras:
        pose, camera = placed.venue_from_camera, placed.camera
        place, aim = (f"{value:z.2f}" for value in pose.translation), (f"{a:z.0f}°" for a in np.degrees(angles(pose)))
        field = f"{np.degrees(camera.field_of_view[0]):.0f}°"
        rows.append([placed.name, *place, *aim, f"{camera.width}×{camera.height}", field])
    return _table(rows)


def surveyed(found: "Survey | Drawing") -> tuple[dict[str, Any], str]:
    if isinstance(found, Drawing):
        (low, high), layers = found.bounds, {name: len(lines) for name, lines in found.lines.items()}
        lines = [
            f"A plan of {found.pages} page{'s' * (found.pages != 1)}, from {_numbers(low)} to {_numbers(high)}",
            f"One unit is {found.scale:g} m" if found.scale else "It does not state its scale",
            *(f"Layer {name}: {count} lines" for name, count in layers.items()),
        ]
        return {"bounds": found.bounds, "scale": found.scale, "pages": found.pages, "layers": layers}, "\n".join(lines)
    low, high = found.bounds
    lines = [
        f"Unit: {found.unit}{' (a guess)' * (not found.unit_sure)}",
        f"Up: {found.up}{' (a guess)' * (not found.up_sure)}",
        f"It then measures {' × '.join(f'{side:.2f}' for side in high - low)} m, from {_numbers(low)}",
        f"Floors at z: {', '.join(f'{z:z.2f} m' for z in found.storeys) or 'none found'}",
        f"Ceiling at z: {'none found' if found.ceiling is None else f'{found.ceiling:z.2f} m'}",
    ]
    if found.spacing:
        lines.append(f"Its points are {found.spacing:.3f} m apart, and {found.strays:,} strays are left out")
    return asdict(found) | {"bounds": found.bounds.tolist()}, "\n".join([*lines, *found.notes])


def _notes(site: Site, found: Coverage, summary: Summary) -> list[str]:
    return list(dict.fromkeys([*site.notes, *found.space.notes, *summary.notes]))


def _side_by_side(summaries: Mapping[str, Summary]) -> str:
    columns = list(summaries.values())
    rows = [
        [zones[0].name, *(percent(z.share) for z in zones)] for zones in zip(*(c.zones for c in columns), strict=True)
    ]
    total = [["All zones", *(percent(each.share) for each in columns)]] * (len(rows) != 1)
    return _table([["Layout", *summaries], *rows, *total, ["Cameras", *(str(each.camera_total) for each in columns)]])


def _voxel_lines(voxel: Voxel) -> list[str]:
    lines = [f"Voxel {', '.join(map(str, voxel.address))}, centred on {_numbers(voxel.centre, 3)}, is {voxel.state}."]
    for seen in voxel.seen_by:
        doubt = "" if seen.verified else ", unverified"
        lines.append(f"  {seen.camera}: {seen.density:.0f} px/m at {seen.distance:.1f} m{doubt}")
    if voxel.angle is not None and voxel.error is not None:
        lines.append(f"  Best angle {np.degrees(voxel.angle):.0f}°, triangulation error {1000 * voxel.error:.0f} mm")
    return lines + ["  No camera sees it."] * (voxel.state == "free" and not voxel.seen_by)


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)


def _numbers(values: Sequence[float], decimals: int = 2) -> str:
    return f"({', '.join(f'{value:z.{decimals}f}' for value in values)})"
