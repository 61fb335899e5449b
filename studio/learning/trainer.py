"""The one trainer: seeded, cancellable and resumable. A network supplies its samples, losses and metrics."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from studio.learning.devices import half_precision
from studio.learning.muon import Muon
from studio.learning.report import TrainingReport
from studio.learning.weights import read_weights, write_weights
from studio.runtime.errors import Cancelled
from studio.runtime.progress import Progress

KERNEL_RATE, OTHER_RATE = 0.02, 0.003
REPORTS = 50
SECONDS_PER_CHECKPOINT = 20
WARM_UP = 0.05
"""The share of the steps over which the learning rate rises; it then falls to zero."""


class Task(Protocol):
    @property
    def network(self) -> nn.Module: ...

    def sample(self, generator: torch.Generator) -> tuple[Tensor, ...]:
        """A batch on the network's device: its input, then the targets. All randomness is the generator's."""

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor: ...

    def metrics(self) -> dict[str, float]:
        """Errors on samples that are not trained on."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    seed: int
    material: str = field(default="", repr=False)
    """Identifies what the samples are made from, where that can change between two runs."""

    @property
    def facts(self) -> dict[str, str]:
        """What a network's file says of it."""
        return {"steps": str(self.steps), "seed": str(self.seed)}

    @contextmanager
    def seeding(self) -> Iterator[None]:
        """A network that is made in this block gets its first weights from the seed."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.seed)
            yield


def fit(task: Task, schedule: Schedule, checkpoint: Path, progress: Progress, then: Sequence[Task] = ()) -> None:
    """Train `task.network`, going on from `checkpoint` if that is of the same schedule.

    Tasks in `then` share the network, and take a step each in turn with `task`.

    A resumed run ends with the same weights as an unbroken one. The caller deletes the checkpoint once it has
    stored the network.
    """
    network, turns = task.network, (task, *then)
    device = next(network.parameters()).device
    kernels, others = ([each for each in network.parameters() if (each.ndim == 4) == kind] for kind in (True, False))
    optimisers = [Muon(kernels, KERNEL_RATE), AdamW(others, OTHER_RATE, (0.9, 0.98), weight_decay=0.05, fused=True)]
    done = _resume(checkpoint, schedule, network, optimisers)
    losses, saved = [], time.monotonic()
    try:
        while done < schedule.steps:
            progress.report("Training", done / schedule.steps)
            rise, fall = (done + 1) / (WARM_UP * schedule.steps), (1 - done / schedule.steps) / (1 - WARM_UP)
            seed = int(np.random.SeedSequence([schedule.seed, done]).generate_state(1)[0])
            turn = turns[done % len(turns)]
            inputs, *targets = turn.sample(torch.Generator().manual_seed(seed))
            network.train()
            with half_precision(device):
                output = network(inputs)
            loss = turn.loss(output.float(), *targets)
            network.zero_grad()
            loss.backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = optimiser.defaults["lr"] * min(rise, fall, 1)
                optimiser.step()
            losses.append(loss.item())
            done += 1
            if done * REPORTS // schedule.steps > (done - 1) * REPORTS // schedule.steps:
                network.eval()
                with torch.inference_mode():
                    metrics = {name: value for each in turns for name, value in each.metrics().items()}
                progress.preview(TrainingReport(done, schedule.steps, float(np.mean(losses)), metrics))
                losses.clear()
            if time.monotonic() - saved > SECONDS_PER_CHECKPOINT:
                _save(checkpoint, schedule, done, network, optimisers)
                saved = time.monotonic()
    except (Cancelled, KeyboardInterrupt):
        _save(checkpoint, schedule, done, network, optimisers)
        raise
    network.eval()


def _save(path: Path, schedule: Schedule, done: int, network: nn.Module, optimisers: list[Optimizer]) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for key, optimiser, parameter in _owned(optimisers):
        tensors |= {f"{key}/{name}": value for name, value in optimiser.state[parameter].items()}
    write_weights(path, tensors, {"schedule": repr(schedule), "material": schedule.material, "done": str(done)})


def _resume(path: Path, schedule: Schedule, network: nn.Module, optimisers: list[Optimizer]) -> int:
    """The number of steps already done."""
    if not path.exists():
        return 0
    tensors, facts = read_weights(path)
    if facts.get("schedule") != repr(schedule) or facts.get("material", schedule.material) != schedule.material:
        return 0

    def under(key: str) -> dict[str, Tensor]:
        return {name.removeprefix(f"{key}/"): value for name, value in tensors.items() if name.startswith(f"{key}/")}

    network.load_state_dict(under("network"))
    for key, optimiser, parameter in _owned(optimisers):
        # The fused optimiser needs its moments laid out in memory like their parameters.
        optimiser.state[parameter] = {
            name: torch.empty_like(parameter).copy_(value) if value.ndim else value.to(parameter.device)
            for name, value in under(key).items()
        }
    return int(facts["done"])


def _owned(optimisers: list[Optimizer]) -> list[tuple[str, Optimizer, Tensor]]:
    pairs = ((optimiser, parameter) for optimiser in optimisers for parameter in optimiser.param_groups[0]["params"])
    return [(str(index), *pair) for index, pair in enumerate(pairs)]
