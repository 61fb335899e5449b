"""A doubtful pose, searched again with what else is known: the box, a mended mask and the table."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.box import Box
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.sampling import surface_samples
from studio.operations.loaded import estimator_for
from studio.pose.borders import doubted_if_cut
from studio.pose.result import Fit
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.alignment.view import Sighting
    from studio.pose.search import Hints
    from studio.segmentation.crop import Crop
    from studio.segmentation.sam import Segmenter

CLEAR = 0.4
"""From this confidence a pose needs no second look."""
SURE = 0.6
"""From this confidence after a second look, the mended mask is not tried."""
EARLIER, FRESH = 3, 16
"""The starts of a second search: poses from the first, and templates."""


def mended_mask(
    segmenter: "Segmenter", pixels: Pixels, mesh: Mesh, box: Box, mask: Mask, crop: "Crop | None" = None
) -> Mask | None:
    """Another mask for the box, if this one has colours that the mesh has not."""
    from studio.pose.search import FEWEST_PIXELS
    from studio.segmentation.recognising import corrected

    if not mesh.coloured or (prompt := corrected(pixels, box, mask, _palette(mesh))) is None:
        return None
    try:
        mended = segmenter.segment(pixels, prompt, crop)
    except StudioError:
        return None
    return mended if np.count_nonzero(mended) >= FEWEST_PIXELS else None


def second_look(
    mesh: Mesh, sighting: "Sighting", fits: list[Fit], hints: "Hints", mended: Mask | None, progress: Progress
) -> tuple[list[Fit], Mask]:
    """The fits, and the mask that they explain. The mended mask is taken only if its fit is the surer."""
    from studio.alignment.view import Sighting
    from studio.pose.spanning import Span
    from studio.pose.standing import judged_on

    earlier = Pose.stack([each.camera_from_object for each in fits[:EARLIER]])

    def searched(seen: Sighting) -> tuple[list[Fit], Mask]:
        found = estimator_for(mesh).search(seen, progress, hints).from_guesses(earlier, FRESH)
        found = judged_on(hints.support, mesh, found) if hints.support else found
        return doubted_if_cut(found, seen.mask), seen.mask

    news = hints.support or (hints.box and Span.of(hints.box, sighting))
    results = [searched(sighting) if news else (fits, sighting.mask)]
    if mended is not None and results[0][0][0].confidence < SURE:
        results.append(searched(Sighting(sighting.pixels, sighting.camera, mended).behind(sighting.hidden)))
    return max(results, key=lambda result: result[0][0].confidence)


@lru_cache(maxsize=16)
def _palette(mesh: Mesh) -> Floats:
    return surface_samples(mesh, 300, np.random.default_rng(0))[2]
