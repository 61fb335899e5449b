"""The one trainer: seeded, cancellable and resumable. A network supplies its samples, losses and metrics."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from studio.learning.devices import fast_half_precision
from studio.learning.report import TrainingReport
from studio.learning.weights import read_weights, write_weights
from studio.runtime.errors import Cancelled
from studio.runtime.progress import Progress

REPORTS = 40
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
    learning_rate: float = 3e-3


def fit(task: Task, schedule: Schedule, checkpoint: Path, progress: Progress) -> None:
    """Train `task.network`, going on from `checkpoint` if that is of the same schedule.

    A resumed run ends with the same weights as an unbroken one. The caller deletes the checkpoint once it has
    stored the network.
    """
    network = task.network
    device = next(network.parameters()).device
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    done = _resume(checkpoint, schedule, network, optimiser)
    losses, saved = [], time.monotonic()
    try:
        while done < schedule.steps:
            progress.report("Training", done / schedule.steps)
            rise, fall = (done + 1) / (WARM_UP * schedule.steps), (1 - done / schedule.steps) / (1 - WARM_UP)
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * min(rise, fall, 1)
            seed = int(np.random.SeedSequence([schedule.seed, done]).generate_state(1)[0])
            inputs, *targets = task.sample(torch.Generator().manual_seed(seed))
            network.train()
            with torch.autocast(device.type, torch.bfloat16, enabled=fast_half_precision(device)):
                output = network(inputs)
            loss = task.loss(output.float(), *targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
            done += 1
            if done * REPORTS // schedule.steps > (done - 1) * REPORTS // schedule.steps:
                network.eval()
                with torch.inference_mode():
                    progress.preview(TrainingReport(done, schedule.steps, float(np.mean(losses)), task.metrics()))
                losses.clear()
            if time.monotonic() - saved > SECONDS_PER_CHECKPOINT:
                _save(checkpoint, schedule, done, network, optimiser)
                saved = time.monotonic()
    except (Cancelled, KeyboardInterrupt):
        _save(checkpoint, schedule, done, network, optimiser)
        raise
    network.eval()


def _save(path: Path, schedule: Schedule, done: int, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    write_weights(path, tensors, {"schedule": repr(schedule), "done": str(done)})


def _resume(path: Path, schedule: Schedule, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """The number of steps already done."""
    if not path.exists():
        return 0
    tensors, facts = read_weights(path)
    if facts.get("schedule") != repr(schedule):
        return 0
    owners: dict[str, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        owner, name = key.split("/")
        owners.setdefault(owner, {})[name] = value
    network.load_state_dict(owners.pop("network"))
    parameters = optimiser.param_groups[0]["params"]
    # The fused optimiser needs its moments laid out in memory like their parameters.
    state = {
        int(index): {
            name: torch.empty_like(parameters[int(index)]).copy_(value) if value.ndim else value
            for name, value in moments.items()
        }
        for index, moments in owners.items()
    }
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(facts["done"])
