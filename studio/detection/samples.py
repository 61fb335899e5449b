"""The detector's training scenes, with what each cell should say of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from studio.detection.network import RADII, USUAL_RADIUS
from studio.geometry.arrays import Floats, Indices, Pixels
from studio.geometry.pyramid import rescaled
from studio.learning.trunk import STRIDE
from studio.synthesis.scenes import Collage, Pasted
from studio.synthesis.views import RandomViews

SIDE = 192
OBJECTS, STRAYS = (5, 12), (2, 8)
"""In a scene: the least, and one more than the most."""
OCCLUDED = 0.2
"""The share of objects that get something put in front of them on purpose."""
LEAST_VISIBLE = 0.25
REAL_SHARE = 0.3
"""Of an object's copies, at most, that are cut from labelled photos."""
VIEWS_PER_REAL = 100
"""With fewer labels than this, they are shown less often."""


@dataclass(frozen=True)
class Subject:
    """One object to be learnt."""

    rendered: RandomViews
    real: RandomViews | None
    twins: Floats
    """(symmetries, 9, 3): the control points under each symmetry, from the barycentre, in radii."""


class Answers(NamedTuple):
    """For the k cells near a centre."""

    places: Indices
    """(k, 3): row, column and object."""
    weights: Floats
    """(k,), with a sum of 1 for each copy of an object."""
    frames: Floats
    """(k, 3): offset and size, as in `Cells`."""
    points: Floats
    """(k, symmetries, 9, 2)"""


class Sample(NamedTuple):
    pixels: Pixels
    heat: Floats
    """(rows, columns, objects)"""
    owners: Pixels
    """(SIDE, SIDE): 1 + the object that shows at each pixel, or 0."""
    answers: list[Answers]


@dataclass(frozen=True)
class Scenes:
    subjects: Sequence[Subject]
    strays: Pixels
    backgrounds: Sequence[Pixels]

    def draw(self, generator: np.random.Generator) -> Sample:
        collage = Collage(SIDE, self.backgrounds[int(generator.integers(len(self.backgrounds)))], generator)
        kinds = generator.permutation(
            [
                *generator.integers(len(self.subjects), size=generator.integers(*OBJECTS)),
                *[-1] * generator.integers(*STRAYS),
            ]
        )
        copies: list[tuple[int, Pasted, Floats]] = []
        for kind in kinds:
            centre, radius = generator.uniform(0, SIDE - 1, 2), float(np.exp(generator.uniform(*np.log(RADII))))
            if kind >= 0:
                views = self._views(self.subjects[kind], generator)
                index = generator.integers(len(views.pictures))
                pasted = collage.paste(views.pictures[index], centre, radius, len(copies) + 1)
                copies.append((kind, pasted, _seen_points(self.subjects[kind].twins, views, index)))
                if generator.random() > OCCLUDED:
                    continue
                centre, radius = centre + generator.normal(0, 0.6 * radius, 2), radius * generator.uniform(0.6, 1.2)
            collage.paste(self.strays[generator.integers(len(self.strays))], centre, radius)
        cells = SIDE // STRIDE
        heat, answers = np.zeros((cells, cells, len(self.subjects)), np.float32), []
        visible = np.bincount(collage.owners.ravel(), minlength=len(copies) + 1)[1:]
        for (kind, pasted, points), shown in zip(copies, visible, strict=True):
            if shown > LEAST_VISIBLE * pasted.area:
                answers.append(_answers(kind, pasted.placing, points, heat[..., kind]))
        objects = np.zeros(256, np.uint8)
        objects[1 : len(copies) + 1] = [kind + 1 for kind, _, _ in copies]
        return Sample(collage.photographed(), heat, cv2.LUT(collage.owners, objects), answers)

    def _views(self, subject: Subject, generator: np.random.Generator) -> RandomViews:
        if (
            subject.real
            and generator.random() < REAL_SHARE * min(len(subject.real.pictures) / VIEWS_PER_REAL, 1) ** 0.5
        ):
            return subject.real
        return subject.rendered


def _seen_points(twins: Floats, views: RandomViews, index: int | np.integer) -> Floats:
    """(symmetries, 9, 2), in half sides of the picture."""
    distance, turned = views.distances[index], twins @ views.rotations[index].T
    return views.radii[index] * turned[..., :2] / (1 + turned[..., 2:] / distance)


def _answers(kind: int, placing: Floats, points: Floats, heat: Floats) -> Answers:
    """Also draws the centre into `heat`."""
    radius, centre = float(np.sqrt(np.linalg.det(placing[:, :2]))), rescaled(placing[:, 2], 1 / STRIDE)
    across, down = centre[:, None] - np.arange(len(heat))
    nearness = np.exp(-0.5 * (across**2 + down[:, None] ** 2) / (0.45 + 0.12 * radius / STRIDE) ** 2)
    nearness /= nearness.max()
    np.maximum(heat, nearness, out=heat)
    rows, columns = np.nonzero(nearness > 0.15)
    count, weights = len(rows), nearness[rows, columns]
    return Answers(
        np.column_stack([rows, columns, np.full(count, kind)]),
        weights / weights.sum(),
        np.column_stack([across[columns], down[rows], np.full(count, np.log(radius / USUAL_RADIUS))]),
        np.broadcast_to(points @ placing[:, :2].T / radius, (count, *points.shape)),
    )
