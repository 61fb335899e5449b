"""The first layers of an ImageNet ResNet-18, frozen.

They know real photos, so a network on top of them that has seen only renders works on photos too.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from studio.learning.pretrained import TRUNK_REPO, WEIGHTS, model_folder
from studio.learning.weights import read_weights
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
STRIDE = 8
CHANNELS = 128 + 4 * (64 + 3)
LAYERS = {
    "conv1": (3, 64, 7, 2),
    **{f"layer1.{block}.conv{index}": (64, 64, 3, 1) for block in (0, 1) for index in (1, 2)},
    "layer2.0.conv1": (64, 128, 3, 2),
    "layer2.0.conv2": (128, 128, 3, 1),
    "layer2.0.downsample.0": (64, 128, 1, 2),
}
"""By ResNet's own names: channels in and out, kernel and stride."""


class Trunk(nn.Module):
    """uint8 pictures (n, height, width, 3) to features (n, CHANNELS, height / STRIDE, width / STRIDE)."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv2d(*shape, padding=shape[2] // 2) for shape in LAYERS.values())
        self.requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        stem, first, second, third, fourth, down, deep, shortcut = self.layers
        mean, spread = (255 * pictures.new_tensor(values, dtype=torch.float32) for values in (MEAN, SPREAD))
        colours = ((pictures - mean) / spread).to(next(self.parameters()).dtype).permute(0, 3, 1, 2)
        fine = functional.max_pool2d(stem(colours), 3, 2, 1).relu_()
        fine = second(first(fine).relu_()).add_(fine).relu_()
        fine = fourth(third(fine).relu_()).add_(fine).relu_()
        coarse = deep(down(fine).relu_()).add_(shortcut(fine)).relu_()
        # The finer features ride along, folded, for outlines and colours.
        folded = (functional.pixel_unshuffle(each, 2) for each in (fine, functional.avg_pool2d(colours, 4)))
        return torch.cat([coarse, *folded], dim=1).contiguous(memory_format=torch.channels_last)

    def load_pretrained(self, folder: Path | None, progress: Progress) -> None:
        """From `folder` or the model hub, with each batch norm folded into its convolution."""
        source = model_folder(TRUNK_REPO, folder, progress, meanwhile="Detectors that are trained still work.")
        tensors = read_weights(source / WEIGHTS)[0]
        for name, layer in zip(LAYERS, self.layers, strict=True):
            norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
            if f"{norm}.weight" not in tensors or tensors[f"{name}.weight"].shape != layer.weight.shape:
                raise StudioError(f"{source} does not hold a ResNet-18 such as {TRUNK_REPO}.")
            gain = tensors[f"{norm}.weight"] / (tensors[f"{norm}.running_var"] + 1e-5).sqrt()
            bias = tensors[f"{norm}.bias"] - gain * tensors[f"{norm}.running_mean"]
            layer.load_state_dict({"weight": tensors[f"{name}.weight"] * gain[:, None, None, None], "bias": bias})
