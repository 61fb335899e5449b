"""The cue of a marker's measured edges."""

from dataclasses import dataclass, replace

import numpy as np

from studio.alignment.optimiser import Quadratic
from studio.geometry.arrays import Floats, Indices
from studio.geometry.camera import Camera
from studio.markers.edges import BLEED, OUTLYING, Edges
from studio.markers.sheets import Sheets


@dataclass(frozen=True)
class EdgeCue:
    """How far the sheets' edges lie from where they are seen. All are stacks (n, m, ...)."""

    places: Floats
    rays: Floats
    """Unit vectors towards where they are seen."""
    normals: Floats
    """A point's product with this, over that with the ray, is how many pixels it lies on the white side."""
    scales: Floats
    """One over their standard deviations in pixels."""
    trust: Floats
    """The same, but less for those that disagree with their neighbours."""

    @staticmethod
    def of(edges: Edges, camera: Camera) -> "EdgeCue":
        rays = camera.directions(edges.pixels)
        normals = (edges.normals[..., None, :] @ camera.linearised(rays).by_point)[..., 0, :]
        return EdgeCue(edges.places, rays, normals, edges.scales, edges.trust)

    def __getitem__(self, index: Indices) -> "EdgeCue":
        return EdgeCue(*(each[index] for each in vars(self).values()))

    def loosened(self, factor: float) -> "EdgeCue":
        """With errors so many times as large, for a fit that starts far off."""
        return replace(self, scales=self.trust / factor)

    def evaluate(self, parameters: Sheets) -> Quadratic:
        points, bleeds = parameters.points(self.places), parameters.bleeds
        depths = np.maximum(np.einsum("nmi,nmi->nm", points, self.rays), 1e-3)
        distances = np.einsum("nmi,nmi->nm", points, self.normals) / depths
        misses = (distances - bleeds[:, None]) * self.scales
        eased = 1 / np.sqrt(1 + (misses / OUTLYING) ** 2)
        pulls = (self.normals - distances[..., None] * self.rays) * (self.scales * eased / depths)[..., None]
        jacobian = np.dstack([parameters.derivatives(self.places, points, pulls), -self.scales * eased])
        gradient, hessian = ((misses * eased)[:, None] @ jacobian)[:, 0], jacobian.swapaxes(1, 2) @ jacobian
        gradient[:, -1] += bleeds / BLEED**2
        hessian[:, -1, -1] += BLEED**-2
        return Quadratic(0.5 * (bleeds / BLEED) ** 2 - OUTLYING**2 * np.log(eased).sum(1), gradient, hessian)
