"""A scan or a mesh as seen from above and from the side, with what its survey found."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from studio.coverage.venue import Corner, Venue
from studio.formats.cloud_chunks import Cloud
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.mesh import Mesh
from studio.operations.surveying import read_source, standard_up, surveyed, venue_kind
from studio.runtime.progress import Progress

POINTS = 600_000
LONGEST_SIDE = 700
FAINTEST = 0.3
DARK, LIGHT = np.array([[17, 19, 24], [232, 238, 250]])


class Shadow(NamedTuple):
    pixels: Pixels
    """Brighter where more surface lies along the line of sight. The top row is first."""
    bounds: Floats
    """(2, 2), in metres."""


@dataclass(frozen=True, eq=False)
class Glimpse:
    venue: Venue
    stated_unit: str | None
    likely_unit: str | None
    likely_up: str | None
    doubt: str
    kept: Floats
    """(2, 3): the corners of what the crop leaves, in the venue's frame."""
    whole: tuple[Corner, Corner]
    """A crop that leaves everything."""
    strays: int
    floors: tuple[float, ...]
    above: Shadow
    side: Shadow


def glimpse(venue: Venue, guess: bool, *, progress: Progress) -> Glimpse:
    """To `guess` is to take the survey's kind, unit and up axis in place of the venue's."""
    from studio.coverage.source import upright
    from studio.formats.units import metres_per

    assert venue.path
    source = read_source(venue.path, progress)
    likely = found = surveyed(source, None, None, progress)
    # glTF has a standard, which a survey overrules only when it is sure.
    likely_up = likely.up if likely.up_sure or standard_up(venue.path) == "z" else "y"
    if guess:
        venue = replace(venue, kind=venue_kind(venue.path), unit=None if source.stated else likely.unit, up=likely_up)
    if (venue.unit or source.unit, venue.up) != (likely.unit, likely.up):
        found = surveyed(source, venue.unit, venue.up, progress)
    content = upright(source.content, metres_per(found.unit), found.up)
    kept = content.bounds.clip(*np.array(venue.crop)) if venue.crop else found.bounds
    (x0, y0, z0), (x1, y1, z1) = (content.bounds + np.array([[-0.01], [0.01]])).tolist()
    points = _points(content)
    points = points[((points >= kept[0] - 0.01) & (points <= kept[1] + 0.01)).all(1)]
    along = int(np.ptp(kept[:, :2], axis=0).argmax())
    unsure = [name for name, sure in (("unit", likely.unit_sure), ("up axis", likely.up_sure)) if not sure]
    doubt = f"The {' and the '.join(unsure)} cannot be told for sure, so check the views." if unsure else ""
    return Glimpse(
        venue,
        source.stated,
        None if source.stated else likely.unit,
        likely_up,
        doubt if found.storeys else "No floor is found this way. Check the unit and the up axis.",
        kept,
        ((x0, y0, z0), (x1, y1, z1)),
        found.strays,
        found.storeys,
        *(_shadow(points[:, axes], kept[:, axes]) for axes in ([0, 1], [along, 2])),
    )


def _points(content: Mesh | Cloud) -> Floats:
    """About `POINTS` of them, (n, 3)."""
    if not isinstance(content, Mesh):
        return content.points[:: len(content.points) // POINTS + 1] + content.offset
    generator, corners = np.random.default_rng(0), content.corners
    areas = np.concatenate([np.linalg.norm(part.face_normals(), axis=1) for part in content.parts]).astype(float)
    chosen = corners[generator.choice(len(areas), POINTS, p=areas / areas.sum())]
    return np.einsum("nc,ncx->nx", generator.dirichlet(np.ones(3), POINTS), chosen)


def _shadow(points: Floats, bounds: Floats) -> Shadow:
    extent = np.ptp(bounds, axis=0) + 1e-6
    cell = max(extent.max() / LONGEST_SIDE, 2 * np.sqrt(extent.prod() / max(len(points), 1)))
    bounds = bounds + np.array([[-2], [2]]) * cell
    counts = np.histogramdd(points, (np.ceil(extent / cell).astype(int) + 4).tolist(), bounds.T.tolist())[0].T[::-1]
    amount = np.sqrt(cv2.GaussianBlur(counts, (0, 0), 0.6))
    full = np.quantile(amount[counts > 0], 0.97) if counts.any() else 1
    # A lone point must show too, since it may be a stray that stretches the grid.
    brightness = np.maximum(amount / full, FAINTEST * (counts > 0)).clip(0, 1)[..., None]
    return Shadow((DARK + brightness * (LIGHT - DARK)).astype(np.uint8), bounds)
