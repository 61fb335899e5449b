"""The sample scene: a toy engine on a table, built and photographed from nothing."""

from dataclasses import dataclass

import cv2
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from studio.geometry.arrays import Floats, Mask, Pixels, normalised
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, about_centre, looking_along
from studio.rendering.model import Model, Surfaces
from studio.synthesis.furniture import Colour, Point, painted
from studio.synthesis.looks import plain_look, shade

RED, GREEN, BLUE = (205, 55, 45), (45, 135, 85), (50, 95, 180)
YELLOW, DARK = (240, 195, 65), (60, 60, 68)
TOWARDS_LAMP = normalised(np.array([-0.15, -0.55, 1.0]))
TABLE_HALF_SIDE = 1.2
TABLE_PIXELS = 2000
SUPERSAMPLING = 2


@dataclass(frozen=True)
class Scene:
    pixels: Pixels
    mask: Mask
    camera: Camera
    camera_from_object: Pose


def toy_engine() -> Mesh:
    """About 18 cm long, heading along x, standing on z = 0."""
    parts = [
        _block((0.17, 0.056, 0.012), (0, 0, 0.03), DARK),
        _rod(0.026, 0.1, (0.025, 0, 0.061), "x", GREEN),
        _rod(0.0275, 0.006, (0.077, 0, 0.061), "x", YELLOW),
        _rod(0.008, 0.008, (0.083, 0, 0.061), "x", DARK),
        _rod(0.009, 0.034, (0.052, 0, 0.1), "z", DARK),
        _rod(0.013, 0.008, (0.052, 0, 0.119), "z", RED),
        _rod(0.011, 0.018, (0.008, 0, 0.091), "z", YELLOW),
        _block((0.056, 0.06, 0.074), (-0.052, 0, 0.073), BLUE, _cab_side()),
        _block((0.072, 0.072, 0.008), (-0.052, 0, 0.114), RED),
        _block((0.01, 0.068, 0.016), (0.088, 0, 0.03), RED),
    ]
    for side in (-1, 1):
        for x, radius in ((-0.05, 0.026), (0.012, 0.017), (0.056, 0.017)):
            parts.append(_rod(radius, 0.009, (x, side * 0.036, radius), "y", RED))
            parts.append(_rod(radius / 3, 0.013, (x, side * 0.036, radius), "y", YELLOW))
    return Mesh(tuple(parts))


def photograph(mesh: Mesh, generator: np.random.Generator) -> Scene:
    """A picture of a mesh of the engine's size, on a table among building blocks."""
    camera = Camera.centred(1150, 1024, 768)
    direction = normalised(np.array([-0.6, 0.85, -0.68]))
    camera_from_object = about_centre(looking_along(direction, (0, 0, -1)), np.array([-0.01, 0.015, 0.46]), mesh.centre)
    blocks = (
        _block((0.045, 0.045, 0.045), (-0.2, 0.02, 0.0225), YELLOW),
        _rod(0.022, 0.07, (0.03, 0.2, 0.035), "z", BLUE),
        _block((0.09, 0.03, 0.03), (-0.2, 0.25, 0.015), GREEN),
    )
    scene = Mesh((*mesh.parts, *blocks, _table(mesh.parts + blocks, generator)))
    surfaces = _drawn(mesh, camera, camera_from_object)
    mask = _reduced(surfaces.read_albedo()[0], camera)[..., 3] >= 0.5
    return Scene(snapshot(scene, camera, camera_from_object, generator), mask, camera, camera_from_object)


def snapshot(
    scene: Mesh, camera: Camera, camera_from_scene: Pose, generator: np.random.Generator, lamp: Floats = TOWARDS_LAMP
) -> Pixels:
    """A scene with z up, through a pinhole camera with a little blur and noise. `lamp` is the way to the light."""
    surfaces, rotation = _drawn(scene, camera, camera_from_scene), camera_from_scene.rotation
    light = _reduced(shade(surfaces, plain_look(rotation @ lamp, rotation[:, 2]))[0, ..., :3] ** 2, camera)
    colours = np.sqrt(cv2.GaussianBlur(light, (0, 0), 0.5)) * 255 + generator.normal(0, 2, light.shape)
    return colours.clip(0, 255).round().astype(np.uint8)


def _drawn(mesh: Mesh, camera: Camera, camera_from_object: Pose) -> Surfaces:
    surfaces = Surfaces(camera.resized(camera.width * SUPERSAMPLING, camera.height * SUPERSAMPLING), 1)
    Model(mesh).draw(surfaces, Pose.stack([camera_from_object]), detail=0.1)
    return surfaces


def _reduced(values: Floats, camera: Camera) -> Floats:
    return cv2.resize(values, (camera.width, camera.height), interpolation=cv2.INTER_AREA)


def _block(size: Point, centre: Point, colour: Colour, side: Pixels | None = None) -> Part:
    """A box; the picture `side` goes on the two faces that look along y."""
    box = trimesh.creation.box(size)
    box.unmerge_vertices()
    if side is None:
        return painted(box.vertices + centre, box.faces, colour)
    facing = np.repeat(box.face_normals[:, 1:2], 3, axis=0)
    uv = 0.5 + (box.vertices / size)[:, [0, 2]] * np.hstack([-facing, facing**2]) * 0.98 - 0.47 * (facing == 0)
    return Part(box.vertices + centre, np.array(box.faces), uv=uv, texture=side)


def _rod(radius: float, length: float, centre: Point, axis: str, colour: Colour) -> Part:
    rod = trimesh.creation.cylinder(radius, length, sections=36)
    turn = Rotation.from_euler({"x": "y", "y": "x", "z": "z"}[axis], np.pi / 2).as_matrix()
    return painted(rod.vertices @ turn.T + centre, rod.faces, colour)


def _cab_side() -> Pixels:
    picture = np.full((296, 224, 3), BLUE, np.uint8)
    cv2.rectangle(picture, (36, 30), (188, 126), (205, 228, 240), cv2.FILLED)
    cv2.rectangle(picture, (36, 30), (188, 126), YELLOW, 8)
    cv2.putText(picture, "27", (62, 215), cv2.FONT_HERSHEY_DUPLEX, 2.4, (245, 245, 235), 6, cv2.LINE_AA)
    return picture


def _table(standing: tuple[Part, ...], generator: np.random.Generator) -> Part:
    """Wood, with the shadows of what stands on it painted in."""
    size = (TABLE_PIXELS, TABLE_PIXELS)
    grain = sum(
        cv2.resize(generator.normal(0, 0.03, cells), size, interpolation=cv2.INTER_CUBIC)
        for cells in ((25, 3), (120, 6), (500, 25))
    )
    shadow = np.zeros(size, np.float32)
    for part in standing:
        on_table = (part.vertices - part.vertices[:, 2:] * TOWARDS_LAMP / TOWARDS_LAMP[2])[:, :2]
        pixels = (on_table * [1, -1] / TABLE_HALF_SIDE + 1) * TABLE_PIXELS / 2
        cv2.fillConvexPoly(shadow, cv2.convexHull(pixels.round().astype(np.int32)), 1.0)
    brightness = (1 + grain) * (1 - 0.38 * cv2.GaussianBlur(shadow, (0, 0), 3))
    texture = (brightness[..., None] * [200, 168, 128]).clip(0, 255).astype(np.uint8)
    uv = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    corners = np.pad((2 * uv - 1) * TABLE_HALF_SIDE, ((0, 0), (0, 1))) + np.array([0, 0, -1e-4])
    return Part(corners, np.array([[0, 1, 2], [0, 2, 3]]), uv=uv, texture=texture)
