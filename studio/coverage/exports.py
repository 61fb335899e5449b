"""A coverage as files for other programs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from studio.coverage.coverage import Coverage
from studio.coverage.export_gltf import write_coverage_gltf
from studio.coverage.space import Cell
from studio.coverage.summary import floor_map
from studio.coverage.zones import within
from studio.formats.sheet import cell_text, write_table
from studio.formats.suffixes import COVERAGE_SUFFIXES
from studio.runtime.files import check_suffix, replacing
from studio.runtime.progress import SILENT, Progress

COLUMNS = "i j k x y z state zone cameras unverified density_px_per_m angle_deg error_m met"
ROWS = 50_000


def export_coverage(coverage: Coverage, out: Path, progress: Progress = SILENT) -> None:
    """In the format that the suffix names."""
    check_suffix(out, COVERAGE_SUFFIXES)
    progress.report("Exporting")
    match out.suffix.lower():
        case ".csv":
            write_table(out, COLUMNS.split(), _rows(coverage, progress))
        case ".npz":
            _write_npz(out, coverage, progress)
        case _:
            write_coverage_gltf(out, coverage)


def _write_npz(path: Path, coverage: Coverage, progress: Progress) -> None:
    space, plan = coverage.space, floor_map(coverage)
    measures: dict[str, Any] = {}
    for index, metric in enumerate(("density", "angle", "error")):
        progress.report("Exporting", index / 4)
        measures[metric] = coverage.volume(metric)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(
            file,
            origin=space.origin,
            voxel_size=space.size,
            free=space.free,
            camera_count=coverage.camera_count,
            address=space.first,
            state=space.cells,
            unverified_count=coverage.unverified_count,
            floor=space.floor,
            floor_counted=plan.zone >= 0,
            floor_met=plan.met,
            camera_names=np.array([placed.name for placed in coverage.cameras], str),
            camera_bits=np.array([sight.verified.bits for sight in coverage.sights], np.uint8),
            **measures,
        )


def _rows(coverage: Coverage, progress: Progress) -> Iterator[tuple[object, ...]]:
    space, plan, zones = coverage.space, floor_map(coverage), _zone_names(coverage)
    states = np.array([cell.name.lower() for cell in Cell])
    for start in range(0, space.cells.size, ROWS):
        progress.report("Exporting", start / space.cells.size)
        x, y, z = np.unravel_index(np.arange(start, min(start + ROWS, space.cells.size)), space.cells.shape)
        indices = np.stack([x, y, z], axis=1)
        addresses, measures = indices + space.first, coverage.measures(indices)
        judged = (plan.zone[x, y] >= 0) & (plan.level[x, y] == z)
        columns = [
            *addresses.T,
            *space.centre(addresses).round(6).T,
            states[space.cells[x, y, z]],
            zones[x, y],
            measures.cameras,
            measures.unverified,
            _rounded(measures.density, 2),
            _rounded(np.degrees(measures.angle), 2),
            _rounded(measures.error, 5),
            np.where(judged, np.where(plan.met[x, y], "1", "0"), ""),
        ]
        yield from zip(*(column.tolist() for column in columns), strict=True)


def _rounded(values: np.ndarray, places: int) -> np.ndarray:
    """With an empty cell for NaN."""
    return np.where(np.isnan(values), "", values.astype(float).round(places).astype(object))


def _zone_names(coverage: Coverage) -> np.ndarray:
    """[x, y]: the names of the zones that hold each column, as a cell's text."""
    space = coverage.space
    x, y = space.centres(0), space.centres(1)
    names = np.full(space.floor.shape, "", object)
    for zone in coverage.goals.zones:
        inside = within(zone.outline, x, y)
        names[inside] = [f"{before} | {zone.name}" if before else cell_text(zone.name) for before in names[inside]]
    return names
