"""Pictures that show a pose on its photo. Front ends import this without OpenGL."""

from dataclasses import dataclass

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.box import Box


@dataclass(frozen=True, eq=False)
class Layers:
    box: Box
    """Where the pictures lie in the photo, by their outer edges. They may have fewer pixels than that part of it."""
    render: Pixels
    """RGBA: the mesh under the light that was fitted to the photo."""
    difference: Pixels
    """RGBA: dark where the render matches the photo, bright where it does not or where only the mask is."""
    outline: list[Floats]
    """Closed polylines (n, 2) around the silhouette, in the photo's pixels."""
