"""What real photos and real masks do to a clean render. Batches are (n, channels, height, width), from 0 to 1."""

import torch
from torch import Tensor
from torch.nn import functional


class Augmenter:
    """Draws from a generator on the CPU, so that a seed means the same on every device."""

    def __init__(self, generator: torch.Generator, device: torch.device) -> None:
        self._generator, self._device = generator, device

    def between(self, low: float, high: float, *shape: int) -> Tensor:
        return (low + (high - low) * torch.rand(shape, generator=self._generator)).to(self._device)

    def blotches(self, count: int, channels: int, cells: int, side: int) -> Tensor:
        """Smooth noise from −1 to 1 with about `cells` blotches across."""
        return functional.interpolate(self.between(-1, 1, count, channels, cells, cells), side, mode="bilinear")

    def occluded(self, coverage: Tensor, share: float) -> Tensor:
        """Coverage with a ragged part hidden in `share` of the pictures; a third of it always stays."""
        count, side = len(coverage), coverage.shape[-1]
        ramp = torch.linspace(-1, 1, side, device=self._device)
        turn = self.between(0, 2 * torch.pi, count, 1, 1, 1)
        field = (
            ramp * turn.cos()
            + ramp[:, None] * turn.sin()
            + self.blotches(count, 1, 5, side) * self.between(0, 0.9, count, 1, 1, 1)
        )
        spared = self.between(0, 1, count, 1, 1, 1) > share
        left = coverage * (field < self.between(0, 0.6, count, 1, 1, 1) + 9 * spared)
        return torch.where(3 * left.sum((2, 3), keepdim=True) > coverage.sum((2, 3), keepdim=True), left, coverage)

    def misdrawn(self, mask: Tensor) -> Tensor:
        """The mask as a segmenter might give it: rounded, and a little too wide or narrow in places."""
        count, side = len(mask), mask.shape[-1]
        soft = torch.lerp(mask, _softened(mask, 3), self.between(0.2, 1, count, 1, 1, 1))
        level = 0.5 + self.between(-0.15, 0.15, count, 1, 1, 1) + 0.2 * self.blotches(count, 1, 8, side)
        return ((soft - level) * 6 + 0.5).clamp(0, 1)

    def photographed(self, colours: Tensor, coverage: Tensor) -> Tensor:
        """Colours, zero off the object, set on a background with shadows, colour casts, blur and noise."""
        count, side = len(colours), colours.shape[-1]
        background = self.between(0.0, 0.7, count, 1, 1, 1) + self.between(-0.1, 0.1, count, 3, 1, 1)
        picture = torch.addcmul(colours, background, 1 - coverage)
        shadows = self.between(-0.25, 0.25, count, 1, 5, 5) + self.between(-0.12, 0.12, count, 3, 5, 5)
        light = self.between(0.8, 1.2, count, 3, 1, 1) + shadows * self.between(0, 1, count, 1, 1, 1)
        picture = picture * functional.interpolate(light, side, mode="bilinear")
        picture = torch.lerp(picture, _softened(picture, 2), self.between(0, 1, count, 1, 1, 1))
        noise = self.between(-1, 1, 1, 3, side, side) * self.between(-0.025, 0.025, count, 1, 1, 1)
        return (picture + noise).clamp(0, 1)


def _softened(batch: Tensor, factor: int) -> Tensor:
    return functional.interpolate(functional.avg_pool2d(batch, factor), batch.shape[-1], mode="bilinear")
