"""A scanned object as the thing that a landmark is."""

from dataclasses import dataclass
from pathlib import Path

from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.scanning.maps import ObjectMap

SIZE_DOUBT = 0.015
"""Of a map's scale, which comes from one length between two clicks."""
SHAPE_DOUBT = 0.01
"""Of each way in which a map may be stretched, sheared or bent, as a share of its size."""


@dataclass(frozen=True)
class ScannedObject:
    """How a project refers to a map."""

    path: Path
    digest: str
    """Of the file's bytes when it was added."""
    box: tuple[tuple[float, ...], ...]
    """The lowest and the highest corner of its mesh, in metres."""

    @property
    def name(self) -> str:
        return self.path.stem


@dataclass(frozen=True, eq=False)
class SoughtMap:
    map: ObjectMap
    mesh: Mesh

    @property
    def symmetries(self) -> Symmetries:
        """None, since it is told by its pattern."""
        return Symmetries()
