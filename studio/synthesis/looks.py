"""Light and surface finish for synthetic pictures."""

import numpy as np

from studio.geometry.arrays import Floats, normalised
from studio.rendering.model import Surfaces
from studio.rendering.passes import Target, run_pass, upload


def random_looks(count: int, generator: np.random.Generator, *, coloured: bool) -> Floats:
    """(count, 6, 4), laid out as `lit.frag` says. A mesh with no colour gets random paint, and is more often metal."""

    def between(low: float, high: float, columns: int = 1) -> Floats:
        return generator.uniform(low, high, (count, columns))

    def direction(towards_camera: float) -> Floats:
        return normalised(generator.normal([0, 0, -towards_camera], 1, (count, 3)))

    metal = between(0, 1) < (0.08 if coloured else 0.4)
    paint = np.clip(between(0.3, 0.95) + between(-0.4, 0.4, 3) * between(0, 1) * ~metal, 0.05, 1)
    rows = [
        [direction(0.8), between(0.2, 1.0)],
        [direction(0.3), 0.5 * between(0, 1) ** 2],
        [direction(0.5), 0.04 + 0.5 * between(0, 1) ** 2],
        [0.4 * between(0, 1) ** 3, between(4, 60), metal * between(0.5, 1), np.full((count, 1), float(coloured))],
        [paint, between(0.3, 2.5)],
        [direction(0) * between(1, 6), between(0, 2 * np.pi)],
    ]
    return np.stack([np.hstack(row) for row in rows], axis=1)


def plain_look(towards_lamp: Floats, towards_sky: Floats) -> Floats:
    """(1, 6, 4): the mesh's own colours, slightly glossy, under one lamp. Directions are in the camera's frame."""
    return np.array([[[*towards_lamp, 0.65], [0, 0, -1, 0.12], [*towards_sky, 0.3], [0.1, 20, 0, 1], [0] * 4, [0] * 4]])


def shade(surfaces: Surfaces, looks: Floats) -> Floats:
    """Tiles (count, height, width, 4) of sRGB colour and coverage, from 0 to 1; zero off the mesh."""
    target = Target(*surfaces.target.framebuffer.size)
    run_pass("lit.frag", target, looks=upload(looks), **surfaces.uniforms)
    return surfaces.tiles(target.read())
