"""A coverage as glTF: the venue, a coloured floor and the cameras, with one scene for each measure."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from studio.coverage.camera_list import placed_fields
from studio.coverage.colours import METRICS, UNKNOWN, Colour
from studio.coverage.coverage import Coverage
from studio.coverage.floor_classes import floor_classes
from studio.coverage.layout import PlacedCamera
from studio.coverage.space import Space, Triangles
from studio.coverage.summary import floor_map
from studio.formats.camera_scenes import CAMERA_FROM_OPENGL, Y_UP_FROM_Z_UP, gltf_lens, write_gltf
from studio.formats.colour import linear_from_srgb
from studio.geometry.arrays import Indices, Mask
from studio.geometry.mesh import triangles_of
from studio.geometry.pose import Pose

FLOAT, UNSIGNED_INT, VERTICES, INDICES = 5126, 5125, 34962, 34963
UNLIT = "KHR_materials_unlit"
SQUARE = np.array([[0, 0, 0.5], [1, 0, 0.5], [1, 1, 0.5], [0, 1, 0.5]])
UNDER_CEILING = 0.3
"""How far below the ceiling a triangle may reach, in metres, and still be part of it."""


@dataclass
class _File:
    """Its nodes are placed from the space's origin, with y up."""

    lists: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    buffer: bytearray = field(default_factory=bytearray)

    def add(self, kind: str, **item: Any) -> int:
        self.lists.setdefault(kind, []).append(item)
        return len(self.lists[kind]) - 1

    def surface(self, name: str, triangles: Triangles, colour: Colour, lit: bool) -> int:
        used, faces = np.unique(triangles.faces.ravel(), return_inverse=True)
        vertices = Y_UP_FROM_Z_UP.apply(triangles.vertices[used]).astype("<f4")
        bounds = {"min": vertices.min(0).tolist(), "max": vertices.max(0).tolist()}
        shade = {"baseColorFactor": [*linear_from_srgb(np.array(colour) / 255), 1], "metallicFactor": 0}
        look = {"pbrMetallicRoughness": shade, "doubleSided": True} | ({} if lit else {"extensions": {UNLIT: {}}})
        primitive = {
            "attributes": {"POSITION": self._array(vertices, VERTICES, componentType=FLOAT, type="VEC3", **bounds)},
            "indices": self._array(faces.astype("<u4"), INDICES, componentType=UNSIGNED_INT, type="SCALAR"),
            "material": self.add("materials", name=name, **look),
        }
        return self.add("nodes", name=name, mesh=self.add("meshes", name=name, primitives=[primitive]))

    def camera(self, placed: PlacedCamera, space: Space) -> int:
        pose = placed.venue_from_camera
        stand = Y_UP_FROM_Z_UP @ Pose(pose.rotation, pose.translation - space.origin) @ CAMERA_FROM_OPENGL
        lens = self.add("cameras", name=placed.name, **gltf_lens(placed.camera), extras=placed_fields(placed))
        return self.add("nodes", name=placed.name, camera=lens, matrix=stand.matrix.ravel("F").tolist())

    def group(self, name: str, children: list[int], space: Space) -> list[int]:
        """No node if it would be empty. Its offset is text in the file, and so keeps double precision."""
        offset = Y_UP_FROM_Z_UP.apply(space.origin).tolist()
        return [self.add("nodes", name=name, translation=offset, children=children)] if children else []

    def _array(self, values: np.ndarray, target: int, **about: Any) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.buffer), byteLength=values.nbytes, target=target)
        self.buffer += values.tobytes()
        return self.add("accessors", bufferView=view, count=len(values), **about)


def write_coverage_gltf(path: Path, coverage: Coverage) -> None:
    file, space, plan = _File(), coverage.space, floor_map(coverage)
    overhead = _overhead(space)
    parts = [
        file.surface(name, Triangles(space.solid.vertices, space.solid.faces[chosen]), UNKNOWN, lit=True)
        for name, chosen in (("Structure", ~overhead), ("Ceiling", overhead))
        if chosen.any()
    ]
    shared = file.group("Venue", parts, space)
    shared += file.group("Cameras", [file.camera(placed, space) for placed in coverage.cameras], space)
    for metric, (title, _) in METRICS.items():
        key, kinds = floor_classes(coverage, plan, metric)
        tiles = [
            file.surface(f"{title}: {text}", _tiles(plan.indices[kinds == kind], space.size), colour, lit=False)
            for kind, (text, colour) in enumerate(key)
            if (kinds == kind).any()
        ]
        file.add("scenes", name=title, nodes=shared + file.group(f"Coverage: {title}", tiles, space))
    write_gltf(path, {"extensionsUsed": [UNLIT], "scene": 0, **file.lists}, bytes(file.buffer))


def _tiles(indices: Indices, size: float) -> Triangles:
    """A level square through the middle of each voxel (n, 3)."""
    faces = triangles_of(np.arange(4 * len(indices)).reshape(-1, 4))
    vertices = (indices[:, None] + SQUARE).reshape(-1, 3) * size
    return Triangles(vertices.astype(np.float32), faces.astype(np.int32))


def _overhead(space: Space) -> Mask:
    """Which of the solid's triangles lie above most of the ceiling's lowest parts, and so hide the floor from above."""
    ceilings = space.ceiling[np.isfinite(space.ceiling)]
    level = np.percentile(ceilings, 25) - space.origin[2] - UNDER_CEILING if len(ceilings) else np.inf
    return space.solid.vertices[space.solid.faces, 2].min(1) >= level
