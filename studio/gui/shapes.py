"""A mesh cut down to what the window can upload and draw without a pause."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Indices, Pixels, normalised
from studio.geometry.box import Box
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, looking_along
from studio.geometry.simplify import simplified

SURFACE_TRIANGLES = 20_000
SKETCH_TRIANGLES = 2_500
PICK_TRIANGLES = 1_000_000
TEXTURES = 8
"""Each texture costs a draw call; the parts beyond these get theirs as vertex colours."""
TEXTURE_SIDE = 1024
SKETCH_SIDE = 320
PLAIN_COLOUR = (190, 196, 208)
DIMMEST = 0.42
LIGHTS = normalised(np.array([[0.4, 0.3, 0.9], [-0.7, 0.6, 0.1]]))
WHITE = np.full((4, 4, 3), 255, np.uint8)


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles that share no corners. Their colour is `colours` times `texture`."""

    corners: Floats
    """(3m, 3), in metres."""
    colours: Floats
    """(3m, 4), with 1 for full brightness and opacity."""
    uv: Floats
    """(3m, 2); (0, 0) is the top left of the texture."""
    texture: Pixels

    @staticmethod
    def plain(corners: Floats, colours: Floats) -> "Surface":
        return Surface(corners, np.broadcast_to(colours, (len(corners), 4)), np.zeros((len(corners), 2)), WHITE)

    def moved(self, pose: Pose) -> "Surface":
        return replace(self, corners=pose.apply(self.corners))


class Sketch(NamedTuple):
    pixels: Pixels
    """RGBA. They fill `box` in the photo."""
    box: Box
    outline: list[Floats]
    """Closed polylines (n, 2), in photo pixels."""


@dataclass(frozen=True, eq=False)
class Shape:
    """`digest`, `centre`, `radius` and `triangles` are those of the full mesh."""

    digest: str
    centre: Floats
    radius: float
    triangles: int
    extent: Floats
    """(3,), in metres."""
    surfaces: tuple[Surface, ...]
    coarse: Surface
    """Just enough triangles for a sketch, each of one colour."""
    vertices: Floats
    """(n, 3), of the surface on which points are picked, as is `faces` (m, 3)."""
    faces: Indices
    names: tuple[str, ...] = ()
    """As in `Mesh`, as are `notes`."""
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(mesh: Mesh) -> "Shape":
        parts = sorted(_reduced(mesh, SURFACE_TRIANGLES).parts, key=lambda part: -len(part.faces))
        textured = [part for part in parts if part.texture is not None][:TEXTURES]
        surfaces = [_surface(part) for part in textured]
        if others := [_surface(part) for part in parts if part not in textured]:
            corners = np.concatenate([surface.corners for surface in others])
            surfaces.append(Surface.plain(corners, np.concatenate([_baked(surface) for surface in others])))
        # A dark scan would vanish against the dark background.
        brightness = np.concatenate([_baked(surface)[:, :3].max(1) for surface in surfaces]).mean()
        gain = np.clip(DIMMEST / max(brightness, 1e-3), 1, 3)
        surfaces = [replace(surface, colours=surface.colours * [gain, gain, gain, 1]) for surface in surfaces]
        rough = [_surface(part) for part in _reduced(mesh, SKETCH_TRIANGLES).parts]
        tints = np.concatenate([_baked(surface) for surface in rough]).reshape(-1, 3, 4).mean(1).repeat(3, axis=0)
        coarse = Surface.plain(np.concatenate([surface.corners for surface in rough]), tints)
        fine = _reduced(mesh, PICK_TRIANGLES)
        starts = np.cumsum([0, *(len(part.vertices) for part in fine.parts[:-1])])
        faces = np.concatenate([part.faces + start for part, start in zip(fine.parts, starts, strict=True)])
        return Shape(
            mesh.digest, mesh.centre, mesh.radius, mesh.triangles, mesh.extent, tuple(surfaces),
            coarse, fine.vertices.astype(np.float32), faces.astype(np.int32), mesh.names, mesh.notes,
        )  # fmt: skip

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, (2, 3)."""
        return np.array([self.vertices.min(0), self.vertices.max(0)], float)

    def sketch(self, camera: Camera, camera_from_object: Pose) -> Sketch | None:
        """A rough render that keeps up with the pointer. None if the object is out of sight."""
        corners = camera_from_object.apply(self.coarse.corners).reshape(-1, 3, 3)
        depths = corners[..., 2].min(1)
        far_to_near = np.argsort(-depths)[: int((depths > 1e-6).sum())]
        if not len(far_to_near):
            return None
        pixels, size = camera.project(corners[far_to_near]), np.array([camera.width, camera.height])
        flat = pixels.reshape(-1, 2).T.copy()
        low, high = np.maximum(flat.min(1), -size), np.minimum(flat.max(1), 2 * size)
        if (high <= low).any():
            return None
        scale = (SKETCH_SIDE - 1) / float((high - low).max())
        width, height = np.ceil((high - low) * scale).astype(int) + 1
        picture = np.zeros((height, width, 4), np.uint8)
        triangles = np.clip((pixels - low) * scale, -3e4, 3e4).round().astype(np.int32)
        for triangle, colour in zip(triangles, (self.coarse.colours[3 * far_to_near] * 255).tolist(), strict=True):
            cv2.fillConvexPoly(picture, triangle, colour)
        contours = cv2.findContours(picture[..., 3].copy(), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        outline = [cv2.approxPolyDP(contour, 0.8, True).reshape(-1, 2) / scale + low for contour in contours]
        left, top = (low - 0.5 / scale).tolist()
        return Sketch(picture, Box(left, top, width / scale, height / scale), outline)

    def pick(self, origin: Floats, direction: Floats) -> Floats | None:
        """The first point (3,) at which a ray meets the surface. All are in the object's frame."""
        along = normalised(direction)
        if np.linalg.norm(np.cross(self.centre - origin, along)) > self.radius:
            return None
        ray_from_object = looking_along(along, down=np.eye(3)[np.abs(along).argmin()])
        points = (self.vertices - origin) @ ray_from_object.T
        faces = self.faces
        for axis in range(2):
            first, second, third = (points[:, axis] > 0)[faces.T]
            faces = faces[(first != second) | (first != third)]
        x, y, z = points[faces].T
        # The areas between the ray and each edge are its barycentric coordinates, up to scale.
        areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
        inside = ((areas >= 0).all(0) | (areas <= 0).all(0)) & areas.any(0)
        depths = (areas * z).sum(0)[inside] / areas.sum(0)[inside]
        return origin + along * depths[depths > 0].min() if (depths > 0).any() else None

    def tinted(self, colour: Floats) -> Surface:
        """The coarse triangles, lit, in one colour (3,) from 0 to 1."""
        corners = self.coarse.corners
        light = lighting(Part(corners, np.arange(len(corners)).reshape(-1, 3)))
        return Surface.plain(corners, np.column_stack([np.minimum(light * colour, 1), np.ones(len(corners))]))


def shrunk(pixels: Pixels, side: int) -> Pixels:
    """The picture with no side longer than `side`."""
    height, width = pixels.shape[:2]
    scale = side / max(width, height)
    if scale >= 1:
        return pixels
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def as_texture(pixels: Pixels) -> Pixels:
    """Stretched to sides that are powers of two, for software OpenGL would compile a second shader for others."""
    height, width = (2 ** round(np.log2(side)) for side in pixels.shape[:2])
    return cv2.resize(pixels, (width, height))


def _reduced(mesh: Mesh, triangles: int) -> Mesh:
    # A sphere cut into cells of this size has about that many triangles.
    reduced, cell = mesh, mesh.radius * np.sqrt(16 / triangles)
    while reduced.triangles > triangles and cell < mesh.radius:
        reduced, cell = simplified(reduced, cell), cell * 1.3
    return reduced


def _surface(part: Part) -> Surface:
    """The light is part of the colours, so that one cheap shader draws everything."""
    index = part.faces.ravel()
    unpainted = PLAIN_COLOUR if part.texture is None else (255, 255, 255)
    colours = np.tile(unpainted, (len(index), 1)) if part.colours is None else part.colours[index]
    lit = np.column_stack([np.minimum(colours / 255 * lighting(part), 1), np.ones(len(index))])
    if part.texture is None or part.uv is None:
        return Surface.plain(part.vertices[index], lit)
    return Surface(part.vertices[index], lit, part.uv[index] * [1, -1] + [0, 1], shrunk(part.texture, TEXTURE_SIDE))


def lighting(part: Part) -> Floats:
    """The brightness (3m, 1) at each corner of each triangle."""
    return (0.55 + np.abs(normalised(part.face_normals()) @ LIGHTS.T) @ [0.38, 0.24]).repeat(3)[:, None]


def _baked(surface: Surface) -> Floats:
    """The colours with the texture's at each corner multiplied in."""
    height, width = surface.texture.shape[:2]
    columns, rows = (surface.uv % 1 * [width - 1, height - 1]).round().astype(int).T
    return surface.colours * np.column_stack([surface.texture[rows, columns] / 255, np.ones(len(rows))])
