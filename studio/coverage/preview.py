"""A venue light enough to draw and to pick points on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from studio.coverage.paint import joined, painted
from studio.coverage.prisms import NO_TRIANGLES, contains, cropped, erased, prism
from studio.coverage.space import Triangles
from studio.coverage.venue import Venue
from studio.formats.cloud_chunks import Cloud
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.mesh import Mesh
from studio.geometry.simplify import simplified

MOST_POINTS = 400_000
MOST_TRIANGLES = 200_000


@dataclass(frozen=True, eq=False)
class Preview:
    origin: Floats
    """(3,), in the venue's frame. The points and the triangles' vertices are measured from it."""
    points: NDArray[np.float32]
    """(n, 3): some of a scan's own points. Other venues have none."""
    colours: Pixels | None
    """(n, 3), of the points."""
    triangles: Triangles
    """The mesh with any colours that it has, and the drawn walls and obstacles."""


def preview(venue: Venue, source: Mesh | Cloud | None) -> Preview:
    """With the crop and the shapes applied. `source` is in the venue's frame."""
    points: Floats = np.zeros((0, 3))
    colours, corners = None, NO_TRIANGLES
    if isinstance(source, Cloud):
        points, colours = _thinned(venue, source)
    elif source is not None:
        corners = painted(_reduced(source))
    for shape in venue.shapes:
        if shape.kind == "erase":
            kept = ~contains(shape, points)
            points, colours, corners = points[kept], None if colours is None else colours[kept], erased(corners, shape)
        elif shape.kind != "floor":
            corners = joined([corners, prism(shape)])
    if venue.crop is not None:
        corners = cropped(corners, np.array(venue.crop))
    everything = np.concatenate([points, corners[..., :3].reshape(-1, 3)])
    origin = np.floor(everything.min(0)) if len(everything) else np.zeros(3)
    return Preview(origin, (points - origin).astype(np.float32), colours, Triangles.of(corners, origin))


def _thinned(venue: Venue, cloud: Cloud) -> tuple[Floats, Pixels | None]:
    from studio.coverage.scan_points import finest_resolution, sample, scan_bounds, thinned

    bounds = scan_bounds(venue, cloud)
    chosen = sample(thinned(cloud, bounds, finest_resolution(bounds)).chosen, MOST_POINTS)
    return cloud.points[chosen] + cloud.offset, None if cloud.colours is None else cloud.colours[chosen]


def _reduced(mesh: Mesh) -> Mesh:
    reduced, cell = mesh, float(mesh.extent.max()) / 2000
    while reduced.triangles > MOST_TRIANGLES and cell < mesh.extent.max() / 50:
        reduced, cell = simplified(mesh, cell), 2 * cell
    return reduced
