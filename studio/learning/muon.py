"""Muon for convolutions: momentum whose step is made orthogonal. A short run gets much further with it.

`torch.optim.Muon` takes only matrices and always works in bfloat16, which is slow on most laptops' CPUs.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from studio.learning.devices import fast_half_precision

MOMENTUM, DECAY = 0.9, 0.1
ITERATIONS = 4
QUINTIC = (3.4445, -4.775, 2.0315)
"""A Newton–Schulz polynomial that quickly takes singular values close to 1."""


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: Iterable[Tensor], lr: float) -> None:
        super().__init__(kernels, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for kernel in group["params"]:
            if kernel.grad is None:
                continue
            if not self.state[kernel]:
                self.state[kernel]["momentum"] = torch.zeros_like(kernel)
            momentum = self.state[kernel]["momentum"].lerp_(kernel.grad, 1 - MOMENTUM)
            direction = kernel.grad.lerp(momentum, MOMENTUM).permute(0, 2, 3, 1)
            step = _orthogonalised(direction.flatten(1)).view(direction.shape).permute(0, 3, 1, 2)
            kernel.mul_(1 - DECAY * group["lr"]).sub_(step, alpha=group["lr"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    linear, cubic, quintic = QUINTIC
    result = matrix / (matrix.norm() + 1e-7)
    if fast_half_precision(matrix.device):
        result = result.bfloat16()
    for _ in range(ITERATIONS):
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), result, beta=linear)
    return result.float()
