"""How well rendered poses explain a view, in numbers that do not depend on the view's size."""

from dataclasses import dataclass

import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.cues import colour_cue, edge_cue, quadratic_of, silhouette_cue
from studio.alignment.placement import Placement
from studio.geometry.arrays import Floats


@dataclass(frozen=True)
class Evidence:
    """Each is (n,), one value per pose."""

    dice: Floats
    colour_mse: Floats
    covered: Floats
    """The share of the mask that the mesh covers."""
    border: Floats
    """The share of the mask's border that the contour follows."""
    contour: Floats
    """The share of the contour that follows the mask's border."""
    edges: Floats
    """The share of the contour that lies on an edge in the photo."""
    pattern: Floats
    """The log-likelihood per masked pixel that the mesh's shading and texture add to a plain surface's."""
    photo_pattern: Floats
    """The most that `pattern` could be in this photo."""
    mesh_pattern: Floats
    """What `pattern` would be in a photo that looked just like the render."""
    slack: Floats
    """How far along the line of sight, in mesh radii, the mesh can move before its contour is a photo pixel off."""
    tint: Floats
    """How coloured the light must be to give the mesh the photo's colour; 0 for a mesh with no colour."""


def gather_evidence(comparison: Comparison, placement: Placement, *, tolerance: float, patch: int) -> Evidence:
    """Render the poses and measure them. The contour may be `tolerance` pixels from what it follows."""
    view = comparison.view
    # Lengths are shares of the object's size, but nothing is sharper than a pixel of the photo.
    tolerance, blur = max(tolerance, view.magnification), view.blur
    comparison.render(placement, edges=True, shade=True)
    overlap = comparison.overlap
    outline = silhouette_cue(comparison, tolerance=tolerance).sums(placement)
    length, followed = outline[:, 28:30].T
    on_edge = edge_cue(comparison, tolerance=blur).sums(placement)[:, 28]
    cost, compared, squared_error, in_photo, in_mesh = colour_cue(comparison, patch=patch).sums(placement)[:, 27:].T
    length, masked = np.maximum(length, 1), max(overlap.masked, 1)
    colour_mse = np.where(compared > 0, np.maximum(squared_error, 0) / np.maximum(3 * compared, 1e-6), 1)
    return Evidence(
        dice=np.minimum(overlap.dice, 1),
        colour_mse=colour_mse,
        covered=overlap.shared / masked,
        border=np.minimum(followed / max(view.perimeter, 1), 1),
        contour=followed / length,
        edges=on_edge / length,
        pattern=(in_photo - cost) / masked,
        photo_pattern=in_photo / masked,
        mesh_pattern=in_mesh / masked,
        slack=_depth_slack(comparison, quadratic_of(outline).hessian / length[:, None, None]),
        tint=np.log(overlap.tint).std(1) * comparison.model.mesh.coloured,
    )


def _depth_slack(comparison: Comparison, mean_hessians: Floats) -> Floats:
    radius = comparison.model.mesh.radius
    # The prior only keeps a turn that changes nothing, as of a ball, from making the matrix singular.
    prior = np.diag([4, 4, 4, *[0.1 / radius**2] * 3])
    return np.sqrt(np.linalg.inv(mean_hessians / comparison.view.magnification**2 + prior)[:, 5, 5].clip(0)) / radius
