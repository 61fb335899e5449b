"""Training the marker networks, on synthetic pictures alone."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from studio.learning.centres import centre_loss, peaks
from studio.learning.devices import best_device, half_precision
from studio.learning.trainer import Schedule, fit
from studio.markers.networks import LATENT, Networks, Reader, Spotter, crops_of, write_networks
from studio.markers.orientations import described
from studio.markers.samples import CELLS, Sampler
from studio.markers.warps import HALF, resampled, ring_reach
from studio.runtime.progress import Progress, Share

SCENES, CLOSE_UPS = 12, 64
MOST_BACKGROUNDS = 200
SPOTTER_SHARE = 0.5
"""Of the reader's steps."""
STRANGERS = 0.2
WARP_WEIGHT, DIVERGENCE_WEIGHT = 20.0, 1e-4
SHARP = 3.0
"""Taken off the latent's log deviation, so that an untrained encoder is not drowned in its own noise."""

Network = TypeVar("Network", bound=torch.nn.Module)


def train_markers(path: Path, schedule: Schedule, progress: Progress) -> None:
    """Train the detector, then the autoencoder and the MLP in turns, and write them to `path`."""
    with schedule.seeding():
        networks = Networks().to(best_device())
    progress.report("Making clutter")
    sampler = Sampler(min(MOST_BACKGROUNDS, schedule.steps), np.random.default_rng(schedule.seed))
    checkpoints = [path.with_suffix(f".{part}.checkpoint") for part in ("detector", "reader")]
    shorter = Schedule(max(round(SPOTTER_SHARE * schedule.steps), 1), schedule.seed)
    fit(Spotting(networks.spotter, sampler), shorter, checkpoints[0], Share(progress, "Detector", 0, 2))
    flattening, turning = Flattening(networks.reader, sampler), Turning(networks.reader, sampler)
    fit(flattening, schedule, checkpoints[1], Share(progress, "Reader", 1, 2), then=[flattening, turning])
    write_networks(path, networks, schedule.facts)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


class _Drawn(ABC, Generic[Network]):
    """A task whose batches a sampler draws."""

    def __init__(self, network: Network, sampler: Sampler) -> None:
        self.network, self._sampler = network, sampler
        self._held_out = self._batch(np.random.default_rng(0))

    def sample(self, generator: torch.Generator) -> tuple[Tensor, ...]:
        return self._batch(np.random.default_rng(generator.initial_seed()))

    @abstractmethod
    def _batch(self, chance: np.random.Generator) -> tuple[Tensor, ...]: ...

    def _tensors(self, *arrays: np.ndarray) -> list[Tensor]:
        device = next(self.network.parameters()).device
        return [torch.from_numpy(each.astype(np.float32)).to(device) for each in arrays]


class Spotting(_Drawn[Spotter]):
    def _batch(self, chance: np.random.Generator) -> tuple[Tensor, ...]:
        pictures, *targets = self._sampler.scenes(SCENES, chance)
        return tuple(self._tensors(pictures[:, None], *targets))

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        heat, answers = targets
        errors, weights = output[..., 1:] - answers, heat * (heat > 0.2)
        each = errors[..., :2].norm(dim=-1) + 3 * errors[..., 2].abs() + errors[..., 3:].norm(dim=-1)
        return centre_loss(output[..., 0], heat) / (heat == 1).sum().clamp(1) + (weights * each).sum() / weights.sum()

    def metrics(self) -> dict[str, float]:
        pictures, heat, _ = self._held_out
        right = heat[tuple(peaks(self.network(pictures)[..., :1].sigmoid(), 0.3).T[:3])] > 0.1
        return {
            "found": float(right.sum() / (heat == 1).sum()),
            "false_share": float(1 - right.sum() / max(len(right), 1)),
        }


class Flattening(_Drawn[Reader]):
    """The autoencoder's turn: from a deformed crop, the warp and the clean, flat marker."""

    def _batch(self, chance: np.random.Generator) -> tuple[Tensor, ...]:
        drawn = self._sampler.close_ups(
            CLOSE_UPS, int(chance.choice(CELLS, p=(0.22, 0.3, 0.3, 0.18))), STRANGERS, chance
        )
        # The cleaner is run on its own results too, so it must know warps that are better than the decoder's.
        slips = chance.uniform(0.1, 1.5, (CLOSE_UPS, 1, 1, 1))
        noise = chance.standard_normal((CLOSE_UPS, LATENT))
        pictures, *targets = self._tensors(*drawn, slips, noise)
        return crops_of(pictures), pictures, *targets

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        errors = self._errors(output, *targets)
        mean, spread = output[:, 0], output[:, 1] - SHARP
        divergence = (0.5 * (mean**2 + (2 * spread).exp()) - spread).sum(1).mean()
        cleaned = errors["cell_error"] + 3 * errors["pattern"] + 0.3 * errors["family"]
        return WARP_WEIGHT * errors["warp_error"] + cleaned + DIVERGENCE_WEIGHT * divergence

    def metrics(self) -> dict[str, float]:
        crops, *targets = self._held_out
        return {name: float(value) for name, value in self._errors(self.network(crops), *targets).items()}

    def _errors(self, output: Tensor, *targets: Tensor) -> dict[str, Tensor]:
        pictures, grids, middles, white, _, shown, fitting, slips, noise = targets
        count = middles.shape[1]
        with half_precision(output.device):
            warps = self.network.warp(output[:, 0] + (output[:, 1] - SHARP).exp() * noise)
        guessed = resampled(warps.detach().cpu().numpy(), HALF, count, ring_reach(count - 2))
        used = torch.lerp(middles, torch.from_numpy(guessed).to(middles), slips)
        with half_precision(output.device):
            logits, better, fits = self.network.clean(pictures, used)
        wrong = functional.binary_cross_entropy_with_logits(logits, white, reduction="none")[:, 2:-2, 2:-2]
        return {
            "warp_error": (warps - grids).norm(dim=-1).mean((1, 2)) @ shown / shown.sum(),
            "cell_error": 3 * count * (better - middles).norm(dim=-1).mean((1, 2)) @ fitting / fitting.sum(),
            "pattern": wrong.mean((1, 2)) @ fitting / fitting.sum(),
            "family": functional.binary_cross_entropy_with_logits(fits, fitting),
        }


class Turning(_Drawn[Reader]):
    """The MLP's turn, in which the encoder learns too."""

    def _batch(self, chance: np.random.Generator) -> tuple[Tensor, ...]:
        drawn = self._sampler.close_ups(CLOSE_UPS, int(chance.choice(CELLS)), 0, chance)
        pictures, descriptions = self._tensors(drawn.pictures, described(drawn.rotations))
        return crops_of(pictures), descriptions

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        with half_precision(output.device):
            errors = self.network.orientation(output[:, 0]) - targets[0]
        return (errors[:, :2].norm(dim=1) + errors[:, 2:4].square().sum(1) + errors[:, 4].abs()).mean()

    def metrics(self) -> dict[str, float]:
        crops, descriptions = self._held_out
        return {"orientation": float(self.loss(self.network(crops), descriptions))}
