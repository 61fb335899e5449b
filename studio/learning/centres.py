"""Anchor-free detection: each cell of a grid says whether a centre lies in it, and describes what is there."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from studio.learning.layers import block

RARE = 4.0
"""Taken off the logits, so that an untrained network sees nothing."""


class CellHead(nn.Module):
    """Features (n, channels, rows, columns) to `outputs` numbers a cell, (n, rows, columns, outputs).

    Rows and columns are even. A branch at half the resolution gives each cell a wide view.
    """

    def __init__(self, channels: int, outputs: int, fine: int = 128, coarse: int = 192) -> None:
        super().__init__()
        self.entry = nn.Sequential(nn.BatchNorm2d(channels), block(channels, fine, 1))
        self.down, self.up, self.mix = block(fine, coarse, 3, 2), block(coarse, fine, 1), block(fine, fine, 3)
        self.wide = nn.ModuleList(block(coarse, coarse, 3) for _ in range(4))
        self.exit = nn.Linear(fine + coarse, outputs)
        nn.init.zeros_(self.exit.bias)

    def forward(self, features: Tensor) -> Tensor:
        fine = self.entry(features)
        coarse = self.down(fine)
        for layer in self.wide:
            coarse = coarse + layer(coarse)
        fine = self.mix(fine + functional.interpolate(self.up(coarse), scale_factor=2))
        both = torch.cat([fine, functional.interpolate(coarse, scale_factor=2)], dim=1)
        return self.exit(both.permute(0, 2, 3, 1))


def centre_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """A focal loss, summed, whose targets run from 0 to 1: cells that are already right count for little."""
    plain = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    return (plain * (logits.sigmoid() - heat).square()).sum()


def peaks(scores: Tensor, least: float) -> Tensor:
    """Rows of (picture, row, column, class) where scores (n, rows, columns, classes) peak at `least` or more."""
    around = functional.max_pool2d(scores.permute(0, 3, 1, 2), 3, 1, 1).permute(0, 2, 3, 1)
    return ((scores >= around) & (scores >= least)).nonzero()
