"""The networks: a detector, and an augmented variational autoencoder with an MLP on its latent.

The latent holds only the paper's pose and shape. The decoder turns it into a warp, draws the photo through that warp
and cleans the result, so the pattern never passes the bottleneck and any dictionary can be read.
"""

from functools import cache
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from studio.geometry.bending import sheet_grid
from studio.learning.centres import RARE, CellHead
from studio.learning.devices import fast_half_precision
from studio.learning.layers import block, fold_norms
from studio.learning.weights import halved, read_weights, write_weights
from studio.markers.warps import HALF, NODES
from studio.runtime.assets import resource_path

CPU = torch.device("cpu")
STRIDE = 8
SIDES = 11.0, 66.0
"""How large the detector knows a marker, in pixels. Other sizes are brought there by scaling."""
USUAL_SIDE = 28.0
CROP, SPAN = 48, 1.6
"""A crop's side in pixels, and in sides of its marker."""
TILE, TILE_SPAN = 72, 1.2 * SPAN
"""Likewise of the close-up that the crop is cut from, and the flat marker is drawn from."""
LATENT = 64
PER_CELL = 4
"""Pixels along a cell of a flattened marker."""


class Spotter(nn.Module):
    """Grey pictures (n, 1, height, width) from 0 to 1, to (n, rows, columns, 6).

    Each cell gives the logit that a marker's middle is there, the way to it in cells, the logarithm of its side
    over USUAL_SIDE, and the cosine and sine of four times its roll.
    """

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(block(1, 16, 5, 2), block(16, 32, 3, 2), block(32, 48, 3, 2), block(48, 48, 3))
        self.head = CellHead(48, 6, fine=48, coarse=48)

    def forward(self, pictures: Tensor) -> Tensor:
        output = self.head(self.trunk(4 * pictures - 2))
        return torch.cat([output[..., :1] - RARE, output[..., 1:]], dim=-1)


def crops_of(tiles: Tensor) -> Tensor:
    """What the encoder sees of close-ups (n, TILE, TILE)."""
    rim = round(TILE * (1 - SPAN / TILE_SPAN) / 2)
    return functional.interpolate(tiles[:, None, rim:-rim, rim:-rim], CROP, mode="bilinear")


def encoder(outputs: int) -> nn.Sequential:
    """Crops (n, 1, CROP, CROP) to (n, outputs, 1, 1)."""
    widths = ((1, 24, 5, 2), (24, 32, 3), (32, 64, 3, 2), (64, 64, 3), (64, 96, 3, 2), (96, 96, 3), (96, 128, 3, 2))
    last = nn.Sequential(nn.Conv2d(128, 384, 3, bias=False), nn.BatchNorm2d(384), nn.ReLU(True))
    return nn.Sequential(_Standardise(), *(block(*each) for each in widths), last, nn.Conv2d(384, outputs, 1))


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = encoder(2 * LATENT)
        self.warper, self.mlp = _perceptron(2 * NODES**2), _perceptron(5)
        widths = ((1, 32, 5, 2), (32, 32, 3), (32, 64, 3, 2), (64, 64, 3), (64, 64, 3))
        self.cleaner = nn.Sequential(_Standardise(), *(block(*each) for each in widths))
        self.mixer, self.cells = block(64, 64, 3), nn.Linear(64, 3)
        self.overall, self.fitting = nn.Linear(64, 64), nn.Linear(64, 1)
        flat = torch.tensor(sheet_grid(NODES, HALF) * [1, -1], dtype=torch.float32).view(NODES, NODES, 2)
        self.flat = nn.Buffer(flat, persistent=False)

    def forward(self, crops: Tensor) -> Tensor:
        """The latent's mean and log variance, (n, 2, LATENT), for crops in which the marker is roughly upright."""
        return self.encoder(crops).view(len(crops), 2, LATENT)

    def warp(self, latents: Tensor) -> Tensor:
        """(n, NODES, NODES, 2): where the flat marker's points lie, in sides from the middle of the crop."""
        return self.flat + 0.1 * self.warper(latents[..., None, None]).view(-1, NODES, NODES, 2).float()

    def orientation(self, latents: Tensor) -> Tensor:
        """(n, 5), as `orientations.described` lays them out."""
        return 0.3 * self.mlp(latents[..., None, None]).flatten(1).float()

    def clean(self, tiles: Tensor, middles: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Flatten close-ups (n, side, side) by the middles (n, k, k, 2) of their cells, which are given like a warp.

        Gives each cell's logit of being white (n, k, k), better middles, and the logit (n,) that there is a marker
        with so many cells.
        """
        side = PER_CELL * (middles.shape[1] - 1) + 1
        fine = functional.interpolate(middles.permute(0, 3, 1, 2), side, mode="bilinear", align_corners=True)
        places = fine.permute(0, 2, 3, 1) * 2 / TILE_SPAN
        flattened = functional.grid_sample(tiles[:, None], places, padding_mode="border", align_corners=False)
        features = self.cleaner(flattened)
        features = features + self.mixer(features + self.overall(features.mean((2, 3)))[..., None, None])
        cells = self.cells(features.permute(0, 2, 3, 1)).float()
        down, across = torch.gradient(middles, dim=(1, 2))
        better = middles + 0.3 * (across * cells[..., 1:2] + down * cells[..., 2:])
        return 2 * cells[..., 0], better, 4 * self.fitting(features.mean((2, 3)))[:, 0].float()


class _Standardise(nn.Module):
    def forward(self, pictures: Tensor) -> Tensor:
        rim = pictures.shape[-1] // 6
        spread, mean = torch.std_mean(pictures[..., rim:-rim, rim:-rim], (2, 3), keepdim=True)
        return functional.hardtanh((pictures - mean) / (spread + 0.01), -3, 3)


def _perceptron(outputs: int) -> nn.Sequential:
    # Convolutions of one pixel, which the trainer moves faster than it does linear layers.
    return nn.Sequential(block(LATENT, 256, 1), block(256, 256, 1), nn.Conv2d(256, outputs, 1))


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spotter, self.reader = Spotter(), Reader()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def write_networks(path: Path, networks: Networks, facts: dict[str, str]) -> None:
    write_weights(path, halved(networks), {"kind": "markers", **facts})


@cache
def shipped_networks() -> Networks:
    """To be run in `half_precision` on the CPU: they are too small to gain from a GPU."""
    networks = Networks()
    networks.load_state_dict(read_weights(resource_path("markers.safetensors"))[0])
    fold_norms(networks)
    precision = torch.bfloat16 if fast_half_precision(CPU) else torch.float32
    for layer in networks.modules():
        if isinstance(layer, nn.Conv2d):
            layer.to(precision, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return networks
