"""A venue's voxel database, from its mesh, its scan or its plan."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from studio.coverage.editing import edited
from studio.coverage.mesh_space import mesh_space
from studio.coverage.plan_space import plan_space
from studio.coverage.scan_space import scan_space
from studio.coverage.space import Space
from studio.coverage.venue import Venue
from studio.formats.cloud import Cloud
from studio.geometry.mesh import Mesh
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress


def build_space(venue: Venue, source: Mesh | Cloud | None, progress: Progress = SILENT) -> Space:
    """`source` is in the venue's frame, and None for a plan. A change of shapes alone reuses the last call's work."""
    if venue.crop is not None and not (np.array(venue.crop[0]) < venue.crop[1]).all():
        raise StudioError("The crop's first corner must lie below its second in x, y and z.")
    if source is None:
        space = plan_space(venue)
    else:
        bare = replace(venue, shapes=())
        kept = _kept(bare, id(source))
        if not kept:
            built = (
                mesh_space(bare, source, progress) if isinstance(source, Mesh) else scan_space(bare, source, progress)
            )
            kept.append((built, source))
        space = edited(kept[0][0], venue.shapes, venue.crop)
    if not np.isfinite(space.floor).any():
        raise StudioError(
            f"No floor was found in {venue.path or 'the venue'}. "
            "Check its unit, up axis, crop and voxel size, or draw a floor shape."
        )
    return space


@lru_cache(maxsize=1)
def _kept(_venue: Venue, _source: int) -> list[tuple[Space, Mesh | Cloud]]:
    """A place for one space. Its source is put beside it, so that no other source can get the same id."""
    return []
