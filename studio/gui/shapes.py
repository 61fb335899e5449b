"""A mesh cut down to what the window can upload and draw without a pause."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose
from studio.geometry.simplify import simplified

SURFACE_TRIANGLES = 20_000
OUTLINE_TRIANGLES = 2_500
TEXTURES = 8
"""Each texture costs a draw call; the parts beyond these get theirs as vertex colours."""
TEXTURE_SIDE = 1024
OUTLINE_SIDE = 320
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
    coarse: Floats
    """(m, 3, 3), the corners of just enough triangles for an outline."""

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
        coarse = np.concatenate([part.vertices[part.faces] for part in _reduced(mesh, OUTLINE_TRIANGLES).parts])
        extent = np.ptp(mesh.bounds, axis=0)
        return Shape(mesh.digest, mesh.centre, mesh.radius, mesh.triangles, extent, tuple(surfaces), coarse)

    def outline(self, camera: Camera, camera_from_object: Pose) -> list[Floats]:
        """The rough silhouette, as closed polylines (n, 2) in pixels."""
        corners_in_camera = camera_from_object.apply(self.coarse.reshape(-1, 3)).reshape(-1, 3, 3)
        pixels = camera.project(corners_in_camera[(corners_in_camera[..., 2] > 1e-6).all(1)])
        if not len(pixels):
            return []
        origin = pixels.min((0, 1))
        scale = (OUTLINE_SIDE - 1) / max(float((pixels - origin).max()), 1e-6)
        silhouette = np.zeros((OUTLINE_SIDE, OUTLINE_SIDE), np.uint8)
        # One call for all triangles would leave holes wherever two overlap.
        for triangle in ((pixels - origin) * scale).round().astype(np.int32):
            cv2.fillConvexPoly(silhouette, triangle, 1)
        contours = cv2.findContours(silhouette, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        return [contour.reshape(-1, 2) / scale + origin for contour in contours]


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
    light = 0.55 + np.abs(normalised(part.face_normals()) @ LIGHTS.T) @ [0.38, 0.24]
    lit = np.column_stack([np.minimum(colours / 255 * light.repeat(3)[:, None], 1), np.ones(len(index))])
    if part.texture is None or part.uv is None:
        return Surface.plain(part.vertices[index], lit)
    return Surface(part.vertices[index], lit, part.uv[index] * [1, -1] + [0, 1], shrunk(part.texture, TEXTURE_SIDE))


def _baked(surface: Surface) -> Floats:
    """The colours with the texture's at each corner multiplied in."""
    height, width = surface.texture.shape[:2]
    columns, rows = (surface.uv % 1 * [width - 1, height - 1]).round().astype(int).T
    return surface.colours * np.column_stack([surface.texture[rows, columns] / 255, np.ones(len(rows))])
