"""Backgrounds and stray things, for scenes in which an object is to be found."""

from collections.abc import Sequence

import cv2
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from studio.geometry.arrays import Floats, Pixels
from studio.geometry.mesh import Mesh, Part
from studio.rendering.model import Model
from studio.runtime.progress import SILENT
from studio.synthesis.views import random_views

BACKGROUND_SIDE = 384
VIEWS_PER_THING = 16


def random_colour(generator: np.random.Generator) -> Floats:
    """(3,), from 0 to 255. As in photos, most are dull."""
    return (generator.uniform(10, 245) + generator.normal(0, 90, 3) * generator.random() ** 2).clip(0, 255)


def random_background(generator: np.random.Generator) -> Pixels:
    """Overlapping leaves of all sizes, which have the statistics of photos, with print and grain on some."""
    side = BACKGROUND_SIDE
    picture = np.full((side, side, 3), random_colour(generator), np.uint8)
    smallest = np.exp(generator.uniform(np.log(4), np.log(60)))
    for size in np.sort(smallest * generator.random(int(14000 / smallest**1.5)) ** -0.6)[::-1].clip(0, side):
        colour, centre, kind = random_colour(generator).tolist(), generator.uniform(0, side, 2), generator.random()
        stretch = generator.normal(0, 0.7 * size, (2, 2))
        if kind < 0.3:
            cv2.ellipse(
                picture, (centre, np.abs(stretch[0]) * 2 + 1, generator.uniform(0, 180)), colour, -1, cv2.LINE_AA
            )
        elif kind < 0.7:
            corners = centre + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) @ stretch
            cv2.fillConvexPoly(picture, corners.astype(np.int32), colour, cv2.LINE_AA)
        elif kind < 0.8:
            cv2.fillPoly(picture, [(centre + generator.normal(0, size, (6, 2))).astype(np.int32)], colour, cv2.LINE_AA)
        elif kind < 0.9:
            bends = centre + generator.normal(0, size, (5, 2)).cumsum(0)
            cv2.polylines(picture, [bends.astype(np.int32)], False, colour, int(generator.integers(1, 4)), cv2.LINE_AA)
        elif kind < 0.95:
            text = "".join(map(chr, generator.integers(48, 122, 5)))
            cv2.putText(
                picture, text, centre.astype(int), cv2.FONT_HERSHEY_SIMPLEX, min(size / 25, 3), colour, 1, cv2.LINE_AA
            )
        else:
            cells = np.where(generator.random((6, 6, 1)) < 0.5, generator.uniform(0, 60), generator.uniform(170, 255))
            pattern = np.broadcast_to(cells.repeat(4, 0).repeat(4, 1), (24, 24, 3)).astype(np.uint8)
            cv2.warpAffine(
                pattern,
                np.column_stack([stretch / 12, centre]),
                (side, side),
                picture,
                borderMode=cv2.BORDER_TRANSPARENT,
            )
    light = sum(
        cv2.resize(generator.normal(0, generator.uniform(0, strength), (cells, cells)), (side, side))
        for cells, strength in ((5, 0.25), (20, 0.15), (70, 0.08), (200, 0.06))
    )
    return (picture * (1 + np.asarray(light))[..., None]).clip(0, 255).astype(np.uint8)


def stray_things(count: int, side: int, colours: Sequence[Floats], generator: np.random.Generator) -> Pixels:
    """Pictures (count × VIEWS_PER_THING, side, side, 4) of random shapes.

    Many have one of these `colours`, so that a network must also learn the shapes of what it is to find.
    """
    pictures = []
    for _ in range(count):
        borrowed = len(colours) > 0 and generator.random() < 0.3
        colour = colours[int(generator.integers(len(colours)))] if borrowed else random_colour(generator)
        variety = generator.random() < 0.4
        parts = [
            _random_part(random_colour(generator) if variety and index else colour, generator)
            for index in range(generator.integers(1, 6))
        ]
        pictures.append(random_views(Model(Mesh(tuple(parts))), VIEWS_PER_THING, side, generator, SILENT).pictures)
    return np.concatenate(pictures)


def _random_part(colour: Floats, generator: np.random.Generator) -> Part:
    creation = trimesh.creation
    shapes = (
        lambda: creation.icosphere(2, 0.6),
        creation.box,
        lambda: creation.cylinder(0.5, 1, 16),
        lambda: creation.torus(0.5, 0.15, 16, 8),
    )
    shape = shapes[generator.choice(4, p=(0.4, 0.25, 0.25, 0.1))]()
    turned = Rotation.random(rng=generator).apply(shape.vertices * generator.uniform(0.25, 1, 3))
    return Part(
        turned + generator.normal(0, 0.22, 3), np.array(shape.faces), np.full((len(turned), 3), colour, np.uint8)
    )
