"""Markers that were found, as CSV: one row for each marker in each photo or frame."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from studio.formats.pose_columns import POSE
from studio.formats.sheet import cell_text, write_table

CORNERS = [f"{axis}{corner}" for corner in range(4) for axis in "uv"]
COLUMNS = ("photo", "frame", "id", "confidence", *CORNERS, *POSE, "shape", "ambiguous", "position_sigma")


def write_marker_table(path: Path, photos: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
    """From the markers' JSON, by photo. Corners are in pixels and lengths in metres. What is unknown is left empty."""
    rows = (
        {**marker, **dict(_cells(marker)), "photo": cell_text(name), "frame": index}
        for index, (name, markers) in enumerate(photos.items())
        for marker in markers
    )
    write_table(path, COLUMNS, (map(row.get, COLUMNS) for row in rows))


def _cells(marker: Mapping[str, Any]) -> Iterator[tuple[str, float]]:
    yield from zip(CORNERS, (value for corner in marker["corners"] for value in corner), strict=True)
    if "camera_from_marker" in marker:
        rows = marker["camera_from_marker"][:3]
        yield from zip(POSE, [*(value for row in rows for value in row[:3]), *(row[3] for row in rows)], strict=True)
        yield "ambiguous", int(marker["ambiguous"])
