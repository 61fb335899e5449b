"""A venue with no cameras, cut down to what the window can draw at once. It runs in the worker."""

from dataclasses import replace

import cv2
import numpy as np

from studio.coverage.preview import Preview
from studio.coverage.prisms import NO_TRIANGLES
from studio.coverage.space import Space, Triangles
from studio.formats.plan import Drawing
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.mesh import Part
from studio.gui.shapes import lighting, shrunk
from studio.gui.venue.display import Model, Paper, Scenery, Storey
from studio.gui.venue.faces import Painted

MOVING_POINTS = 40_000
MOVING_TRIANGLES = 30_000
LOW, HIGH = np.array([[72, 80, 98], [196, 203, 218]])
"""A venue with no colours of its own goes from one to the other with height."""
DIMMED = 0.8
"""Of a mesh's own colours, which lighting may brighten and which must not outshine the coverage."""
INK, INK_OPACITY = (240, 244, 252), 0.9
PAPER_SIDE, HALVINGS = 4096, 4
USUAL_HEIGHT = 3.0


def origin_of(space: Space) -> Floats:
    """Round, so that it stays put when the venue is edited."""
    return np.round(space.origin, -3)


def storey_of(space: Space) -> Storey:
    floors = space.floor[np.isfinite(space.floor)]
    floor = float(np.median(floors)) if len(floors) else float(space.origin[2])
    ceilings = space.ceiling[np.isfinite(space.ceiling) & (space.ceiling > floor + 2)]
    top = space.origin[2] + space.size * space.cells.shape[2]
    # A few beams and lamps are not the ceiling, and nor is a canopy in the open.
    roofed = len(ceilings) > len(floors) / 4
    ceiling = np.quantile(ceilings, 0.25) if roofed else max(top, floor + USUAL_HEIGHT)
    return Storey(round(floor, 2), round(float(ceiling), 2))


def model_of(space: Space, preview: Preview) -> Model:
    origin, storey = origin_of(space), storey_of(space)

    def painted(points: Floats, colours: Pixels | Floats | None, light: Floats | float = 1.0) -> Painted:
        rise = (points[:, 2:] + (preview.origin[2] - storey.floor)) / min(storey.ceiling - storey.floor, USUAL_HEIGHT)
        tints = LOW + rise.clip(0, 1) * (HIGH - LOW) if colours is None else colours
        return Painted((points + (preview.origin - origin)).astype(np.float32), (tints * light).astype(np.uint8))

    part = Part(*preview.triangles)
    points = painted(preview.points, preview.colours)
    corners = part.faces.ravel()
    tints = None if part.colours is None else part.colours[corners] * DIMMED
    whole = coarse = Scenery(points, painted(part.vertices[corners], tints, lighting(part)))
    if len(points.vertices) > MOVING_POINTS or len(part.faces) > MOVING_TRIANGLES:
        some = np.random.default_rng(0).permutation(len(points.vertices))[:MOVING_POINTS]
        largest = np.argsort(-np.linalg.norm(part.face_normals(), axis=1))[:MOVING_TRIANGLES]
        coarse = Scenery(points.take(np.sort(some)), whole.triangles.take((3 * largest[:, None] + range(3)).ravel()))
    # The floor, the ceiling, and about as much again in walls.
    surface = np.isfinite(space.floor).sum() * space.size**2 * 3
    bare = replace(space, solid=Triangles.of(NO_TRIANGLES), unscanned=None)
    return Model(bare, storey, origin, whole, coarse, float(np.sqrt(surface / max(len(points.vertices), 1))))


def paper_of(drawing: Drawing, scale: float | None) -> Paper:
    """What differs from the paper is light ink, which shows on the dark plan and over its colours."""
    grey = cv2.cvtColor(shrunk(drawing.pixels, PAPER_SIDE), cv2.COLOR_RGB2GRAY)[::-1]
    opacity = (np.abs(grey - np.float32(np.median(grey))) * INK_OPACITY).astype(np.uint8)
    levels = (shrunk(opacity, max(max(grey.shape) >> halvings, 1)) for halvings in range(HALVINGS + 1))
    inks = [np.dstack([np.full((*level.shape, 3), INK, np.uint8), level]) for level in levels]
    return Paper(inks, np.array(drawing.bounds) * (scale or drawing.scale or 1.0))
