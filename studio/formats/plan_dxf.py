"""DXF drawings, as the lines that their model space shows from above."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import ezdxf
import numpy as np
from ezdxf.addons.drawing import Frontend, RenderContext, config, recorder

from studio.formats.units import ALL_UNITS
from studio.geometry.arrays import Floats, Pixels
from studio.runtime.errors import StudioError

MOST_ENTITIES = 500_000
"""With each block counted wherever it is inserted."""
METRES_BY_CODE = {
    **{code: ALL_UNITS[name] for code, name in {1: "in", 2: "ft", 4: "mm", 5: "cm", 6: "m", 21: "us-ft"}.items()},
    7: 1000.0,
    10: 0.9144,
    14: 0.1,
}
"""By $INSUNITS."""
FLATNESS = 1 / 2000
"""How far a polyline may lie from its curve, as a share of the curve's size."""
STYLE = config.Configuration(
    line_policy=config.LinePolicy.SOLID,
    hatch_policy=config.HatchPolicy.SHOW_OUTLINE,
    # An image is another file, which may lie anywhere.
    image_policy=config.ImagePolicy.IGNORE,
)
MARGIN = 0.02
SUBPIXEL_BITS = 4


def read_dxf(path: Path) -> tuple[dict[str, list[Floats]], list[list[Floats]], float | None]:
    """Polylines (n, 2) by layer, the outlines of each piece of lettering, and metres per unit if that is stated."""
    with path.open("rb"):
        try:
            document = ezdxf.readfile(path)
        except OSError as error:
            raise StudioError("it is not a DXF drawing") from error
    if _entities(document.modelspace(), {}) > MOST_ENTITIES:
        raise StudioError(f"it draws more than {MOST_ENTITIES:,} things. Export only the layers that you need")
    recording = recorder.Recorder()
    Frontend(RenderContext(document), recording, STYLE).draw_layout(document.modelspace())
    lines: dict[str, list[Floats]] = {}
    lettering = []
    for record, properties in recording.player().recordings():
        if isinstance(record, recorder.FilledPathsRecord):
            lettering.append(_flattened(record.paths, 20 * FLATNESS))
        elif found := [line for line in _polylines(record) if np.isfinite(line).all() and np.ptp(line, axis=0).any()]:
            lines.setdefault(properties.layer, []).extend(found)
    if not lines:
        raise StudioError("its model space has no visible lines")
    # R12 has no unit, and ezdxf makes one up for a file with no header.
    scale = METRES_BY_CODE.get(document.units) if document.dxfversion > ezdxf.DXF12 else None
    return dict(sorted(lines.items())), lettering, scale


def drawn(
    lines: list[Floats], lettering: list[list[Floats]], longest_side: int
) -> tuple[Pixels, tuple[tuple[float, float], tuple[float, float]]]:
    """A picture of the lines, and its bottom left and top right corner."""
    corners = np.concatenate(lines)
    extent = np.ptp(corners, axis=0)
    low, extent = corners.min(0) - MARGIN * extent.max(), extent + 2 * MARGIN * extent.max()
    step = extent.max() / longest_side
    size = np.rint(extent / step).astype(int)
    high = low + size * step

    def placed(line: Floats) -> np.ndarray:
        pixels = (line - [low[0], high[1]]) / [step, -step] - 0.5
        return np.rint(pixels.clip(-longest_side, 2 * longest_side) * 2**SUBPIXEL_BITS).astype(np.int32)

    grey = np.full(size[::-1], 255, np.uint8)
    for outlines in filter(None, lettering):
        cv2.fillPoly(grey, [placed(outline) for outline in outlines], 110, cv2.LINE_AA, SUBPIXEL_BITS)
    cv2.polylines(grey, [placed(line) for line in lines], False, 30, 2, cv2.LINE_AA, SUBPIXEL_BITS)
    (left, bottom), (right, top) = low.tolist(), high.tolist()
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), ((left, bottom), (right, top))


def _entities(layout: Any, blocks: dict[str, int | None]) -> int:
    count = len(layout)
    for insert in layout.query("INSERT"):
        name, block = insert.dxf.name, insert.block()
        if name not in blocks:
            blocks[name] = None
            blocks[name] = 0 if block is None else _entities(block, blocks)
        if (inside := blocks[name]) is None:
            raise StudioError(f"its block '{name}' holds itself")
        count += insert.mcount * (inside + 1)
    return count


def _polylines(record: Any) -> list[Floats]:
    if isinstance(record, recorder.PathRecord):
        return _flattened([record.path], FLATNESS)
    if isinstance(record, recorder.SolidLinesRecord):
        return list(record.lines.np_vertices().reshape(-1, 2, 2))
    if isinstance(record, recorder.PointsRecord) and len(points := record.points.np_vertices()):
        return [points if len(points) < 3 else np.vstack([points, points[:1]])]
    return []


def _flattened(paths: Iterable[Any], flatness: float) -> list[Floats]:
    lines = []
    for piece in (piece for path in paths for piece in path.sub_paths() if len(piece)):
        if size := np.ptp(piece.np_vertices(), axis=0).max():
            lines.append(np.array([(x, y) for x, y in piece.flattening(flatness * size, 2)]))
    return lines
