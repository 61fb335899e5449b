"""Refinement of a stack of poses on one view: render, take a few optimiser steps, and render again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.cues import colour_cue, edge_cue, silhouette_cue
from studio.alignment.optimiser import Cue, minimise
from studio.alignment.placement import Placement, PosePrior
from studio.geometry.arrays import Floats

TRUSTED_TURN = 0.15
"""How far, in radians, one render still tells how the mesh looks; the same share of its radius and distance."""


@dataclass(frozen=True)
class Level:
    """One stage of coarse-to-fine refinement. Lengths are in the view's pixels."""

    size: float
    """The side of the mask's bounding box."""
    detail: float
    """Vertices closer than this may merge."""
    tolerances: tuple[float, ...]
    """One render each: how far from the mask the contour may be."""
    steps: int
    """Optimiser steps per render."""
    silhouette: float = 1.0
    """This and the next two are the cues' weights."""
    edges: float = 0.0
    colour: float = 0.0
    patch: int = 4
    reach: int = 3
    edge_tolerance: float = 1.0


def refine_level(comparison: Comparison, placement: Placement, level: Level) -> Iterator[Placement]:
    """The poses, in the view's frame, after each render of the level."""
    # Where a small object is magnified, its mask and edges get no sharper.
    blur = max(comparison.view.magnification, 1)
    for tolerance in level.tolerances:
        comparison.render(placement, detail=level.detail, reach=level.reach if level.edges else 0, shade=level.colour > 0)
        cues: list[Cue[Placement]] = [
            PosePrior(placement, _trusted_step(placement, comparison.model.mesh.radius)),
            silhouette_cue(comparison, tolerance=tolerance * blur, weight=level.silhouette / tolerance**2 / blur),
        ]
        if level.edges:
            cues.append(edge_cue(comparison, tolerance=level.edge_tolerance * blur, weight=level.edges / blur))
        if level.colour:
            cues.append(colour_cue(comparison, patch=level.patch, weight=level.colour))
        placement, _ = minimise(cues, placement, steps=level.steps, enough=0.02)
        yield placement


def _trusted_step(placement: Placement, radius: float) -> Floats:
    distances = np.maximum(placement.pivots_in_camera[:, 2:], radius)
    return TRUSTED_TURN * np.hstack([np.broadcast_to([1, 1, 1, 2 * radius, 2 * radius], (len(distances), 5)), distances])
