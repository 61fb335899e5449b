"""Render and compare: a stack of poses drawn beside one view of the photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from studio.alignment.placement import Placement
from studio.alignment.view import View
from studio.geometry.arrays import Floats
from studio.rendering.model import Model, Surfaces
from studio.rendering.passes import Target, Texture, run_pass, upload
from studio.rendering.reduction import Reduction, Term

CELL = 4
"""As in `cells.glsl`."""
DETAIL = 2.0
"""Vertices closer than this many pixels may merge."""
EDGE_REACH = 3
"""In pixels of the photo or of the view, whichever are larger."""
PHOTO_BLUR = 0.65
"""In pixels; with the photo's own blur this matches the kernel in `shade.frag`."""
SPARSE_FROM = 80
"""In a view with a longer side, a quarter of the pixels tell the light as well as all."""
EVEN_LIGHT = 0.01
"""A pull towards light from all sides, for faces whose normals cannot tell its direction."""


@dataclass(frozen=True)
class Overlap:
    """Per pose: areas in pixels, and the light that best explains the photo where the mesh meets the mask."""

    drawn: Floats
    shared: Floats
    masked: float
    light: Floats
    """(n, 4): brightness is the albedo's times the dot product of this and (1, normal)."""
    tint: Floats
    """(n, 3), about 1: the factors that give the mesh the photo's mean colour."""

    @property
    def dice(self) -> Floats:
        return 2 * self.shared / np.maximum(self.drawn + self.masked, 1e-6)


class Comparison:
    """Holds a view on the graphics device, and all that the cues need of the last render."""

    rendered: Placement
    overlap: Overlap

    def __init__(self, model: Model, view: View, count: int) -> None:
        self.model, self.view = model, view
        self.surfaces = Surfaces(view.camera, count)
        width, height = view.camera.width, view.camera.height * count
        self._contour = Target(width // CELL, height // CELL, 2)
        self._shading = Target(width, height, 3)
        self._reduction = Reduction(count)
        self._moved: tuple[Placement, Texture] | None = None
        colours = np.sqrt(cv2.GaussianBlur(view.colours**2, (5, 5), PHOTO_BLUR))
        slopes = (cv2.Sobel(view.distance, -1, *axes, scale=1 / 8) for axes in ((1, 0), (0, 1)))
        self._uniforms: dict[str, Any] = self.surfaces.uniforms | {
            "photo": upload(np.dstack([colours, view.in_frame]), smooth=True),
            "mask": upload(np.dstack([view.distance, *slopes, view.in_frame]), smooth=True),
        }
        self._results = dict(
            zip(
                ("pieces", "edges", "expected", "along_x", "along_y"),
                self._contour.layers + self._shading.layers,
                strict=True,
            )
        )

    def render(self, placement: Placement, *, edges: bool, shade: bool, roughly: bool = False) -> None:
        """Draw poses in the view's frame and find their contours.

        `edges` looks for image edges near them, which the edge cue needs. `shade` measures the overlap and fits the
        light, which the colour cue needs; `roughly`, from every other row and column of a large view.
        """
        self.rendered, self._moved = placement, None
        self.model.draw(self.surfaces, placement.camera_from_object, detail=DETAIL)
        run_pass("contour.frag", self._contour, reach=EDGE_REACH * edges, stride=self.view.blur, **self._uniforms)
        if shade:
            spacing = 2 if roughly and self.view.mask.size > SPARSE_FROM**2 else 1
            overlap = Term("overlap.frag", spacing**2, {"spacing": spacing})
            self.overlap = self._fit_light(self._reduction.run([overlap], **self._uniforms))
            run_pass("shade.frag", self._shading, lights=self._lights(), **self._uniforms)

    def read_fitted(self) -> Floats:
        """Tiles of colour and coverage: the last shaded render under its fitted light."""
        target = Target(*self._shading.framebuffer.size)
        run_pass("fitted.frag", target, lights=self._lights(), **self._uniforms)
        return self.surfaces.tiles(target.read())

    def sums(self, terms: Sequence[Term], placement: Placement) -> Floats:
        """Add up shaders built on `cue.glsl` with the rendered points moved to `placement`; (n, 32)."""
        if self._moved is None or self._moved[0] is not placement:
            rows = (placement.camera_from_object @ self.rendered.camera_from_object.inverse()).matrix
            rows[:, 3, :3] = placement.pivots_in_camera
            self._moved = placement, upload(rows)
        return self._reduction.run(terms, motions=self._moved[1], **self._uniforms, **self._results)

    def _lights(self) -> Texture:
        return upload(np.hstack([self.overlap.light, self.overlap.tint, self.overlap.tint[:, :1]]).reshape(-1, 2, 4))

    def _fit_light(self, sums: Floats) -> Overlap:
        normal_matrix, right_side = sums[:, :16].reshape(-1, 4, 4), sums[:, 16:20, None]
        prior = EVEN_LIGHT * normal_matrix[:, :1, :1] * np.diag([0, 1, 1, 1]) + 1e-6 * np.eye(4)
        light = np.linalg.solve(normal_matrix + prior, right_side)[..., 0]
        weight = np.maximum(sums[:, 23:24], 1e-6)
        albedo, seen = sums[:, 20:23] / weight, sums[:, 24:27] / weight
        ratio = (seen + 0.02) / (albedo + 0.02)
        tint = ratio * (albedo.mean(1, keepdims=True) + 0.02) / (seen.mean(1, keepdims=True) + 0.02)
        masked = float((np.clip(0.5 - self.view.distance, 0, 1) * self.view.in_frame).sum())
        return Overlap(sums[:, 28], sums[:, 29], masked, light, tint)
