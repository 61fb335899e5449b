"""A doubtful pose, searched again with what else is known: the box, a mended mask and the table."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from studio.pose.result import TRUSTED, Fit, Step
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.alignment.view import Sighting
    from studio.pose.search import Hints
    from studio.segmentation.crop import Crop
    from studio.segmentation.sam import Segmenter

CLEAR = 0.4
"""From this confidence a pose needs no second look."""
EARLIER, FRESH = 3, 16
"""The starts of a second search: poses from the first, and templates."""


@dataclass(frozen=True, eq=False)
class Look:
    """Fits, the mask that they explain, and the traced steps to them."""

    fits: list[Fit]
    mask: Mask
    history: Sequence[Step] = ()


def mended_mask(
    segmenter: "Segmenter", pixels: Pixels, mesh: Mesh, box: Box, mask: Mask, crop: "Crop | None" = None
) -> Mask | None:
    """Another mask for the box, if this one has colours that the mesh has not."""
    from studio.segmentation.recognising import corrected

    known = all(part.colours is not None or part.texture is not None for part in mesh.parts)
    if not known or (prompt := corrected(pixels, box, mask, _palette(mesh))) is None:
        return None
    try:
        return segmenter.segment(pixels, prompt, crop)
    except StudioError:
        return None


def second_look(
    mesh: Mesh,
    sighting: "Sighting",
    fits: list[Fit],
    hints: "Hints",
    mended: Mask | None,
    progress: Progress,
    *,
    trace: bool = False,
) -> Look:
    """The mended mask is taken only if its fit is the surer."""
    from studio.alignment.view import Sighting
    from studio.pose.search import FEWEST_PIXELS
    from studio.pose.spanning import Span
    from studio.pose.standing import judged_on

    earlier = Pose.stack([each.camera_from_object for each in fits[:EARLIER]])

    def searched(seen: Sighting) -> Look:
        search = estimator_for(mesh).search(seen, progress, hints, trace=trace)
        found = doubted_if_cut(search.from_guesses(earlier, FRESH), seen.mask)
        return Look(judged_on(hints.support, mesh, found) if hints.support else found, seen.mask, search.history)

    news = hints.support or (hints.box and Span.of(hints.box, sighting))
    best = searched(sighting) if news else Look(fits, sighting.mask)
    if mended is not None and best.fits[0].confidence < TRUSTED:
        other = Sighting(sighting.pixels, sighting.camera, mended).behind(sighting.hidden)
        if np.count_nonzero(other.mask) >= FEWEST_PIXELS:
            return max(best, searched(other), key=lambda look: look.fits[0].confidence)
    return best


@lru_cache(maxsize=16)
def _palette(mesh: Mesh) -> Floats:
    return surface_samples(mesh, 300, np.random.default_rng(0))[2]
