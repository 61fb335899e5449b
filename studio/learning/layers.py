"""Layers that several networks are made of."""

from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


def block(channels: int, width: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(channels, width, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(width), nn.ReLU(True))


def fold_norms(network: nn.Module) -> None:
    """Fold the norm of each `block` into its convolution, in a network that is no longer trained."""
    for layer in network.eval().modules():
        if isinstance(layer, nn.Sequential) and [type(each) for each in layer][:2] == [nn.Conv2d, nn.BatchNorm2d]:
            layer[0] = fuse_conv_bn_eval(layer[0], layer[1])  # type: ignore[type-var, arg-type]
            del layer[1]
