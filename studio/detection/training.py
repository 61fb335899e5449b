"""The detector's losses and metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from studio.detection.network import MASK_SIDE, Cells, DetectorNetwork, write_detector
from studio.detection.points import control_points
from studio.detection.samples import Scenes, Subject
from studio.geometry.arrays import Pixels
from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.learning.centres import centre_loss, peaks
from studio.learning.trainer import Schedule, fit
from studio.learning.trunk import STRIDE
from studio.rendering.model import Model
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress, Share
from studio.synthesis.clutter import random_background, stray_things
from studio.synthesis.views import RandomViews, random_views

BATCH = 6
VIEW_SIDE = 80
MOST_VIEWS = 4096
"""Of each object. Scenes turn each about the line of sight, so these need only span directions and lights."""
MOST_STRAYS, MOST_BACKGROUNDS = 300, 150
SYMMETRY_STEPS = 36
MASK_WEIGHT, POINT_WEIGHT = 0.03, 10.0
FOUND = 0.3


@dataclass(frozen=True)
class Lesson:
    """What is known of one object."""

    mesh: Mesh
    symmetries: Symmetries
    real: RandomViews | None = None
    """Cut from labelled photos."""


def train_detector(
    lessons: Sequence[Lesson],
    backgrounds: Sequence[Pixels],
    path: Path,
    schedule: Schedule,
    facts: dict[str, str],
    backbone: Path | None,
    progress: Progress,
) -> None:
    """Train one network for all the objects, and write it to `path`. Real `backgrounds` fill half the scenes."""
    with schedule.seeding():
        network = DetectorNetwork([lesson.mesh.digest for lesson in lessons])
    network.trunk.load_pretrained(backbone, progress)
    task = _DetectorTask(network, _scenes(lessons, backgrounds, schedule, progress))
    checkpoint = path.with_suffix(".checkpoint")
    fit(task, schedule, checkpoint, progress)
    write_detector(path, network, facts | schedule.facts)
    checkpoint.unlink(missing_ok=True)


def _scenes(lessons: Sequence[Lesson], photos: Sequence[Pixels], schedule: Schedule, progress: Progress) -> Scenes:
    generator, subjects, colours = np.random.default_rng(schedule.seed), [], []
    motions = [lesson.symmetries.transforms(SYMMETRY_STEPS) for lesson in lessons]
    for index, (lesson, own) in enumerate(zip(lessons, motions, strict=True)):
        mesh, share = lesson.mesh, Share(progress, f"Object {index + 1} of {len(lessons)}", index, len(lessons))
        views = random_views(Model(mesh), min(MOST_VIEWS, 4 * schedule.steps), VIEW_SIDE, generator, share)
        twins = (own.apply(control_points(mesh.bounds)) - mesh.centre) / mesh.radius
        subjects.append(Subject(views, lesson.real, np.resize(twins, (max(map(len, motions)), 9, 3))))
        sums = views.pictures[:64].sum((0, 1, 2))
        colours += [(330 * sums[:3] / max(sums[3], 1)).clip(0, 255)] * mesh.coloured
    progress.report("Making clutter")
    strays = stray_things(min(MOST_STRAYS, schedule.steps // 4 + 1), VIEW_SIDE, colours, generator)
    drawn = [random_background(generator) for _ in range(min(MOST_BACKGROUNDS, schedule.steps // 8 + 1))]
    repeats = max(len(drawn) // len(photos), 1) if photos else 0
    return Scenes(subjects, strays, drawn + list(photos) * repeats)


class _DetectorTask:
    def __init__(self, whole: DetectorNetwork, scenes: Scenes) -> None:
        self._whole, self._scenes, self.network = whole, scenes, whole.head
        self._held_out = self.sample(torch.Generator().manual_seed(0))

    def sample(self, generator: torch.Generator) -> tuple[Tensor, ...]:
        chance = np.random.default_rng(generator.initial_seed())
        samples = [self._scenes.draw(chance) for _ in range(BATCH)]
        if not any(sample.answers for sample in samples):
            raise StudioError("The meshes are too thin to be seen in the detector's training scenes.")
        pixels, heat, owners = (np.stack([sample[part] for sample in samples]) for part in range(3))
        places, *answers = map(
            np.concatenate, zip(*(each for sample in samples for each in sample.answers), strict=True)
        )
        scenes = np.repeat(np.arange(BATCH), [sum(len(each.weights) for each in sample.answers) for sample in samples])
        arrays = [
            pixels,
            heat,
            owners,
            np.column_stack([scenes, places]),
            *(each.astype(np.float32) for each in answers),
        ]
        pictures, *targets = (torch.from_numpy(each).to(self._whole.device) for each in arrays)
        return self._whole.trunk(pictures), *targets

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        heat, owners, places, weights, frames, twins = targets
        parts = output.unflatten(-1, (heat.shape[-1], -1))
        cells, near = Cells.of(output), Cells.of(parts[tuple(places.T)])
        masks = functional.binary_cross_entropy_with_logits(
            cells.mask, _mask_cells(owners, heat.shape[-1]), reduction="sum"
        )
        frame_errors = (near.offset[:, 0] - frames[:, :2]).norm(dim=1) / 2 + 2 * (near.size[:, 0] - frames[:, 2]).abs()
        described = weights @ (frame_errors + POINT_WEIGHT * _point_errors(near.points, twins))
        return (centre_loss(cells.logits, heat) + MASK_WEIGHT * masks + described) / weights.sum()

    def metrics(self) -> dict[str, float]:
        features, heat, _, places, weights, _, twins = self._held_out
        cells = Cells.of(self.network(features.float()))
        scores = cells.logits.sigmoid()
        right = heat[tuple(peaks(scores, FOUND).T)] > 0.1
        errors = _point_errors(cells.points[tuple(places.T)][:, None], twins)
        return {
            "found": min(float(right.sum() / weights.sum()), 1),
            "false_share": float((~right).sum() / max(len(right), 1)),
            "point_error": float(weights @ errors / weights.sum()),
        }


def _point_errors(points: Tensor, twins: Tensor) -> Tensor:
    """The mean distance, in radii, of control points (k, 1, 9, 2) from the nearest of their twins."""
    return (points - twins).norm(dim=3).mean(2).amin(1)


def _mask_cells(owners: Tensor, objects: int) -> Tensor:
    """Each object's share of each mask sample, laid out like `Cells.mask`."""
    own = owners[:, None] == torch.arange(1, objects + 1, device=owners.device)[:, None, None]
    shares = functional.pixel_unshuffle(functional.avg_pool2d(own.float(), STRIDE // MASK_SIDE), MASK_SIDE)
    return shares.unflatten(1, (objects, -1)).permute(0, 3, 4, 1, 2)
