"""A printed carton among clutter, and two films of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.cuboid import corners_between
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, about_centre, looking_along
from studio.rendering.model import Model, Surfaces

CAMERA = Camera.centred(620, 640, 480)
SIDES = 0.12, 0.08, 0.07
"""Of the carton, whose origin is the middle of its bottom."""
BOUNDS = np.array([[-0.5, -0.5, 0], [0.5, 0.5, 1]]) * SIDES
FACES = np.array([[2, 0, 1, 3], [4, 6, 7, 5], [0, 4, 5, 1], [6, 2, 3, 7], [1, 5, 7, 3]])
"""Corners anticlockwise from the bottom left, as seen from outside. The bottom is never seen."""
SHADES = 0.8, 0.86, 0.93, 0.76, 1.0
WALL = 168, 172, 176
PIXELS_PER_METRE = 2000
WORDS = "TEA", "No 7", "Assam", "250 g", "leaf", "BLEND", "fresh", "4 min"
CLUTTER = (0.24, 0.1, 0.05), (-0.2, 0.2, 0.07), (-0.26, -0.12, 0.04), (0.06, -0.27, 0.04), (0.03, 0.3, 0.06)
"""Each block's x, y and side."""
POST = np.array([[-0.009, -0.149, 0], [0.009, -0.131, 0.17]])
"""What the carton passes behind."""


@dataclass(frozen=True, eq=False)
class Take:
    """The poses of a film, as stacks with one for each frame."""

    camera_from_table: Pose
    table_from_carton: Pose
    post: bool

    @property
    def camera_from_carton(self) -> Pose:
        return self.camera_from_table @ self.table_from_carton


def walk_round(count: int, turn: float = 2 * np.pi) -> Take:
    """The camera goes round the carton by `turn` radians."""
    angles = np.linspace(0, turn, count, endpoint=False)
    still = Pose.from_rotation(np.tile(np.eye(3), (count, 1, 1)))
    return Take(_looking(1.0 + angles, 0.58 + 0.08 * np.sin(2 * angles), 0.33), still, False)


def slide_past(count: int) -> Take:
    """The carton slides and turns behind a post, while the camera sways."""
    shares = np.linspace(-1, 1, count)
    turns = np.array([cv2.Rodrigues(np.array([0, 0, 0.9 * share + 0.3]))[0] for share in shares])
    places = np.stack([0.11 * shares, 0.03 * np.cos(2 * shares) - 0.02, 0 * shares], axis=-1)
    return Take(_looking(np.pi / 2 + 0.1 * np.sin(2 * shares), 0.5 + 0.05 * shares, 0.43), Pose(turns, places), True)


def film(take: Take) -> Iterator[Pixels]:
    generator, surfaces = np.random.default_rng(0), Surfaces(CAMERA, 1)
    carton = Model(Mesh(_printed(BOUNDS, (236, 226, 200), 1, generator)))
    parts = [_table(generator), *(_printed(POST, (90, 96, 110), 0, generator) if take.post else ())]
    for index, (x, y, side) in enumerate(CLUTTER):
        own = np.random.default_rng(index + 1)
        parts += _printed(BOUNDS / SIDES * side + [x, y, 0], tuple(own.integers(70, 220, 3)), 0.2, own)
    table, camera_from_carton = Model(Mesh(tuple(parts))), take.camera_from_carton
    for index in range(len(camera_from_carton)):
        behind, far = _drawn(table, surfaces, take.camera_from_table[index])
        front, near = _drawn(carton, surfaces, camera_from_carton[index])
        behind[far == 0] = WALL
        cv2.copyTo(front, ((near > 0) & ((near < far) | (far == 0))).view(np.uint8), behind)
        yield cv2.GaussianBlur(behind, (0, 0), 0.6)


def silhouette(camera_from_carton: Pose) -> Mask:
    """With whatever hides the carton left out of account."""
    corners = CAMERA.project(camera_from_carton.apply(corners_between(BOUNDS)))
    mask = np.zeros((CAMERA.height, CAMERA.width), np.uint8)
    return cv2.fillConvexPoly(mask, cv2.convexHull(corners.round().astype(np.int32)), 1) > 0


def _looking(heading: Floats, dip: Floats, distance: float) -> Pose:
    direction = np.stack([np.cos(heading) * np.cos(dip), np.sin(heading) * np.cos(dip), -np.sin(dip)], axis=-1)
    return about_centre(looking_along(direction, (0, 0, -1)), np.array([0, 0, distance]), BOUNDS.mean(0))


def _drawn(model: Model, surfaces: Surfaces, pose: Pose) -> tuple[Pixels, Floats]:
    """Colours and depths. The light is painted into the textures."""
    model.draw(surfaces, pose[None])
    colours = cv2.cvtColor(cv2.convertScaleAbs(surfaces.read_albedo()[0], alpha=255), cv2.COLOR_RGBA2RGB)
    return colours, surfaces.read_geometry()[0, ..., 3]


def _printed(bounds: Floats, paper: tuple[int, ...], busy: float, generator: np.random.Generator) -> tuple[Part, ...]:
    parts = []
    for corners, shade in zip(corners_between(bounds)[FACES], SHADES, strict=True):
        size = (np.linalg.norm(corners[[1, 3]] - corners[0], axis=1) * PIXELS_PER_METRE).astype(int)
        picture = np.full((size[1], size[0], 3), paper, np.uint8)
        for index in range(count := round(busy * size.prod() / 170)):
            ink, place = generator.integers(10, 235, 3).tolist(), generator.uniform(0, size)
            if index > count - 4:
                at, word = (0.7 * place + [0, 22]).astype(int).tolist(), str(generator.choice(WORDS))
                cv2.putText(picture, word, at, cv2.FONT_HERSHEY_DUPLEX, 0.9, (25, 25, 35), 2, cv2.LINE_AA)
            else:
                spot = place + generator.normal(0, 12 - 9 * index / count, (generator.integers(3, 6), 2))
                cv2.fillConvexPoly(picture, cv2.convexHull(spot.astype(np.int32)), ink, cv2.LINE_AA)
        parts.append(_panel(corners, cv2.convertScaleAbs(picture, alpha=shade)))
    return tuple(parts)


def _table(generator: np.random.Generator) -> Part:
    grain = cv2.resize(generator.normal(1, 0.05, (400, 20)), (1024, 1024), interpolation=cv2.INTER_CUBIC)
    corners = corners_between(np.array([[-1.5, -1.5, 0], [1.5, 1.5, -1e-4]]))[FACES[-1]]
    return _panel(corners, (grain[..., None] * [150, 118, 86]).astype(np.uint8))


def _panel(corners: Floats, picture: Pixels) -> Part:
    uv = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * 0.99 + 0.005
    return Part(corners, np.array([[0, 1, 2], [0, 2, 3]]), uv=uv, texture=picture)
