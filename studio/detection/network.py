"""The single-shot detector: for each object, every cell of 8 × 8 pixels gives a score, a mask and nine points."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from studio.detection.files import FORMAT, digests_in
from studio.learning.centres import RARE, CellHead
from studio.learning.devices import best_device, fast_half_precision
from studio.learning.trunk import CHANNELS, Trunk
from studio.learning.weights import halved, read_weights, write_weights
from studio.runtime.errors import StudioError

RADII = 14.0, 42.0
"""How large the network knows an object's bounding sphere, in pixels. Other sizes are brought there by scaling."""
USUAL_RADIUS = 24.0
MASK_SIDE = 4
"""Mask samples along a cell."""
BLANK = 114
"""The grey that the network is shown where there is no photo."""
_PARTS = (1, MASK_SIDE**2, 2, 1, 18)


class Cells(NamedTuple):
    """Each begins with the axes (pictures, rows, columns, objects)."""

    logits: Tensor
    """That the object's barycentre is here."""
    mask: Tensor
    """(..., MASK_SIDE²): logits of its visible pixels."""
    offset: Tensor
    """(..., 2): from the cell's middle to the barycentre, in cells."""
    size: Tensor
    """The logarithm of its radius over USUAL_RADIUS."""
    points: Tensor
    """(..., 9, 2): the control points, from the barycentre, in radii."""

    @staticmethod
    def of(output: Tensor) -> "Cells":
        logits, mask, offset, size, points = output.unflatten(-1, (-1, sum(_PARTS))).split(_PARTS, dim=-1)
        return Cells(logits[..., 0] - RARE, mask - RARE / 2, offset, size[..., 0], points.unflatten(-1, (9, 2)))


class DetectorNetwork(nn.Module):
    def __init__(self, digests: Sequence[str]) -> None:
        super().__init__()
        self.digests = tuple(digests)
        """Of the mesh of each object."""
        self.device = best_device()
        self.trunk, self.head = Trunk(), CellHead(CHANNELS, len(digests) * sum(_PARTS))
        self.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.trunk.to(torch.bfloat16 if fast_half_precision(self.device) else torch.float32)

    @torch.inference_mode()
    def forward(self, pictures: Tensor) -> Cells:
        """For uint8 pictures (n, height, width, 3) whose sides are multiples of twice the stride."""
        return Cells.of(self.head(self.trunk(pictures.to(self.device))).float().cpu())


def write_detector(path: Path, network: DetectorNetwork, facts: dict[str, str]) -> None:
    own = {"kind": "detector", "format": FORMAT, "meshes": " ".join(network.digests)}
    write_weights(path, halved(network), own | facts)


def read_detector(path: Path) -> DetectorNetwork:
    network = DetectorNetwork(digests_in(path))
    try:
        network.load_state_dict(read_weights(path)[0])
    except RuntimeError as error:
        raise StudioError(f"The detector {path} is damaged. Delete it and train again.") from error
    return network.to(next(network.trunk.parameters()).dtype).eval()
