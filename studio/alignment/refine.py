"""Refinement of a stack of poses on one view: render, take a few optimiser steps, and render again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.cues import ImageCue, colour_cue, edge_cue, silhouette_cue
from studio.alignment.optimiser import Cue, minimise
from studio.alignment.placement import Placement, PosePrior
from studio.geometry.arrays import Floats

SETTLED = 0.5
"""In pixels."""
TRUSTED_TURN, TRUSTED_SHIFT = 0.15, 0.3
"""How far one render still tells how the mesh looks, in radians and in mesh radii."""


@dataclass(frozen=True)
class Level:
    """One stage of coarse-to-fine refinement. Lengths are in the view's pixels."""

    size: float
    """The side of the mask's bounding box."""
    margin: float
    """Around that box, as a share of its side."""
    tolerances: tuple[float, ...]
    """One render each: how far from the mask the contour may be."""
    depth_change: float
    """The share of its distance by which the mesh may easily move per render. Kept small while the tolerance is wide,
    or a partly hidden object shrinks to fit its mask."""
    steps: int = 2
    """Of the optimiser, per render."""
    silhouette: float = 1.0
    """This and the next two weigh the cues. The silhouette's weight is also divided by the squared tolerance."""
    edges: float = 0.0
    colour: float = 0.0
    patch: int = 8
    """The side of the colour cue's patches."""
    settling: int = 0
    """Further renders at the last tolerance, made only while the first pose still moves."""


def refine_level(
    comparison: Comparison, placement: Placement, level: Level, *further: Cue[Placement]
) -> Iterator[Placement]:
    """The poses, in the view's frame, after each render of the level, with any `further` cues added."""
    blur = comparison.view.blur
    radius = comparison.model.mesh.radius
    for count, tolerance in enumerate(level.tolerances + level.tolerances[-1:] * level.settling, 1):
        comparison.render(placement, edges=level.edges > 0, shade=level.colour > 0, roughly=True)
        prior, image = (
            PosePrior(placement, _trusted_step(placement, radius, level.depth_change)),
            ImageCue(comparison, ()),
        )
        if level.silhouette:
            weight = level.silhouette / tolerance**2 / blur
            image += silhouette_cue(comparison, tolerance=tolerance * blur, weight=weight)
        if level.edges:
            image += edge_cue(comparison, tolerance=blur, weight=level.edges / blur)
        if level.colour:
            image += colour_cue(comparison, patch=level.patch, weight=level.colour)
        placement, _ = minimise([prior, image, *further], placement, steps=level.steps, enough=0.02)
        yield placement
        if count >= len(level.tolerances) and _motion(comparison, placement) < SETTLED * blur:
            return


def _motion(comparison: Comparison, placement: Placement) -> float:
    """How far the first pose has moved the mesh since it was rendered, in pixels at most."""
    camera, hull = comparison.view.camera, comparison.model.mesh.hull
    before, after = (
        camera.project(each.camera_from_object[0].apply(hull)) for each in (comparison.rendered, placement)
    )
    return float(np.linalg.norm(after - before, axis=1).max())


def _trusted_step(placement: Placement, radius: float, depth_change: float) -> Floats:
    depths = np.maximum(placement.pivots_in_camera[:, 2], radius)
    sigmas = np.tile([TRUSTED_TURN] * 3 + [TRUSTED_SHIFT * radius] * 2 + [depth_change], (len(depths), 1))
    sigmas[:, 5] *= depths
    return sigmas
