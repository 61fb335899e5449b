"""Objects cut from labelled photos, in the form of rendered views."""

from collections.abc import Iterable

import numpy as np

from studio.alignment.view import Sighting
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, looking_along
from studio.synthesis.views import RandomViews, filled_camera

NEAREST = 2.0
"""In mesh radii: from closer, the control points' box reaches round the camera."""


def cut_out(mesh: Mesh, labels: Iterable[tuple[Sighting, Pose]], side: int) -> RandomViews | None:
    """From sightings with their `camera_from_object`. None if there is none to use."""
    views = []
    for sighting, pose in labels:
        centre = pose.apply(mesh.centre)
        if (distance := float(np.linalg.norm(centre)) / mesh.radius) < NEAREST:
            continue
        turned = Pose.from_rotation(looking_along(centre))
        view = sighting.seen_by(filled_camera(distance, side), turned)
        alpha = (view.mask * view.in_frame)[..., None]
        picture = (np.dstack([view.colours * alpha, alpha]) * 255 + 0.5).astype(np.uint8)
        views.append((picture, (turned @ pose).rotation, distance))
    return RandomViews(*map(np.array, zip(*views, strict=True))) if views else None
