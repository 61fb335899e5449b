"""The pose network's samples, losses and metrics."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.geometry.pose import rotation_angle
from studio.geometry.symmetry import Symmetries
from studio.learning.trainer import Schedule, fit
from studio.pose.network import PoseNetwork, crop_frames, cropped, decoded, network_input, write_network
from studio.rendering.model import Model
from studio.runtime.progress import Progress
from studio.synthesis.augment import Augmenter
from studio.synthesis.views import RandomViews, random_views

BATCH = 64
RENDER_SIDE = 64
MOST_VIEWS = 12_000
HELD_OUT = 128
SYMMETRY_STEPS = 120
OCCLUDED = 0.15
"""The share of samples that are partly hidden."""


def train_pose_network(mesh: Mesh, symmetries: Symmetries, path: Path, schedule: Schedule, progress: Progress) -> None:
    """Render views of the mesh, train on them, and write the network to `path`."""
    facts = {"mesh": mesh.digest, **schedule.facts}
    count = min(MOST_VIEWS, schedule.steps * BATCH // 4) + HELD_OUT
    views = random_views(Model(mesh), count, RENDER_SIDE, np.random.default_rng(schedule.seed), progress)
    with schedule.seeding():
        task = _PoseTask(PoseNetwork(), views, mesh.radius, symmetries.transforms(SYMMETRY_STEPS).rotation)
    checkpoint = path.with_suffix(".checkpoint")
    fit(task, schedule, checkpoint, progress)
    write_network(path, task.network, facts)
    checkpoint.unlink(missing_ok=True)


class _PoseTask:
    def __init__(self, network: PoseNetwork, views: RandomViews, radius: float, symmetries: Floats) -> None:
        self._symmetries = torch.from_numpy(symmetries).float().to(network.device)
        self.network, self._views, self._radius = network, views, radius
        self._pictures = torch.from_numpy(views.pictures)
        self._rotations = torch.from_numpy(views.rotations).float().to(network.device)
        self._radii = torch.from_numpy(views.radii).float().to(network.device)
        self._held_out = self._crops(torch.arange(HELD_OUT), torch.Generator().manual_seed(0))

    def sample(self, generator: torch.Generator) -> tuple[Tensor, ...]:
        chosen = torch.randint(HELD_OUT, len(self._pictures), (BATCH,), generator=generator)
        inputs, frames = self._crops(chosen, generator)
        half = frames[:, :, 0].norm(dim=1)
        crop_from_picture = frames[:, :, :2].mT / half[:, None, None]
        rotations = self._rotations[chosen]
        turned = torch.cat([crop_from_picture @ rotations[:, :2], rotations[:, 2:]], dim=1)
        centres = -(crop_from_picture @ frames[:, :, 2:])[..., 0] / half[:, None]
        return (
            inputs,
            (turned[:, None] @ self._symmetries).flatten(2),
            torch.cat([centres, (self._radii[chosen] / half).log()[:, None]], dim=1),
        )

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        # Unsquared distances: views that are ambiguous would otherwise drown out the precision of the others.
        twins, places = targets
        return (output[:, None, :9] - twins).norm(dim=2).amin(1).mean() + 2 * functional.l1_loss(output[:, 9:], places)

    def metrics(self) -> dict[str, float]:
        inputs, frames = self._held_out
        rotations, centres, radii = decoded(self.network(inputs), frames)
        views = self._views
        angles = rotation_angle(
            rotations[:, None], views.rotations[:HELD_OUT, None] @ self._symmetries.cpu().numpy()
        ).min(1)
        depth_errors = views.distances[:HELD_OUT] * (views.radii[:HELD_OUT] / radii - 1)
        distances = self._radius * np.hypot(np.linalg.norm(centres, axis=1) / radii, depth_errors)
        return {
            "mean_angle": float(angles.mean()),
            "worst_angle": float(angles.max()),
            "mean_distance": float(distances.mean()),
            "worst_distance": float(distances.max()),
        }

    def _crops(self, chosen: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """The network's input for these views, and the crops' frames."""
        augmenter = Augmenter(generator, self.network.device)
        pictures = self._pictures[chosen].to(self.network.device).permute(0, 3, 1, 2).float().mul_(1 / 255)
        visible = augmenter.occluded(pictures[:, 3:], OCCLUDED)
        frames = crop_frames(visible, augmenter.between(0, 2 * torch.pi, len(chosen)))
        frames[:, :, :2] *= augmenter.between(0.95, 1.05, len(chosen), 1, 1)
        frames[:, :, 2] += augmenter.between(-0.02, 0.02, len(chosen), 2)
        crops = cropped(pictures, frames)
        colours = augmenter.photographed(crops[:, :3], crops[:, 3:])
        return network_input(colours, augmenter.misdrawn(cropped(visible, frames))), frames
