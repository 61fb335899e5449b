"""The CNN that gives a first pose from a masked crop.

It predicts the rotation about the mesh's barycentre as a camera turned straight at the object would see it, as a
3 × 3 matrix that is then projected onto the rotations; and the translation corrected for perspective, as the
barycentre's place in the crop and the logarithm of the mesh's apparent radius.
"""

from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional

from studio.alignment.view import Sighting
from studio.geometry.arrays import Floats
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose, nearest_rotation, seen_towards
from studio.learning.devices import best_device
from studio.learning.weights import read_weights, write_weights
from studio.pose.ranking import agreeing
from studio.runtime.errors import StudioError

FORMAT = "1"
SIDE = 48
REACH = 2.0
"""Half the crop's side, in the mask's root mean square distances from its centroid."""
TURNS = 12
"""A photo is shown to the network this many times, turned about the line of sight."""


class PoseNetwork(nn.Sequential):
    """(n, 4, SIDE, SIDE) to (n, 12): the matrix by rows, then x, y and log radius in half sides of the crop."""

    def __init__(self) -> None:
        layers: list[nn.Module] = []
        channels = 4
        for width, kernel, stride in ((32, 4, 2), (64, 3, 2), (64, 3, 1), (128, 3, 2), (128, 3, 1), (192, 3, 2)):
            layers += [nn.Conv2d(channels, width, kernel, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU(True)]
            channels = width
        layers += [nn.Flatten(), nn.Linear(channels * 9, 384, bias=False), nn.BatchNorm1d(384), nn.ReLU(True)]
        super().__init__(
            *layers, nn.Linear(384, 384, bias=False), nn.BatchNorm1d(384), nn.ReLU(True), nn.Linear(384, 12)
        )
        self.to(best_device(), memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


def crop_frames(masks: Tensor, turns: Tensor) -> Tensor:
    """Similarities (n, 2, 3) from crop to picture, both spanning −1 to 1, for square masks (n, 1, side, side)."""
    side = masks.shape[-1]
    places = (torch.arange(side, device=masks.device) + 0.5) * 2 / side - 1
    profiles = torch.cat([masks.sum(2), masks.sum(3)], dim=1)
    profiles = profiles / profiles.sum(2, keepdim=True).clamp(min=1e-6)
    centres = profiles @ places
    half = REACH * (profiles @ places**2 - centres**2).sum(1).clamp(min=1e-3).sqrt()
    cos, sin = half * turns.cos(), half * turns.sin()
    return torch.stack([cos, -sin, centres[:, 0], sin, cos, centres[:, 1]], dim=1).view(-1, 2, 3)


def cropped(pictures: Tensor, frames: Tensor) -> Tensor:
    grid = functional.affine_grid(frames, [len(frames), 1, SIDE, SIDE], align_corners=False)
    return functional.grid_sample(pictures, grid, align_corners=False)


def network_input(colours: Tensor, masks: Tensor) -> Tensor:
    """The mask, and the colours in it without their mean and contrast, which depend on the light and the camera."""
    shares = masks / (masks.sum((2, 3), keepdim=True) + 1e-3)
    centred = colours - (colours * shares).sum((2, 3), keepdim=True)
    contrast = ((centred * centred * shares).sum((1, 2, 3), keepdim=True) / 3 + 1e-3).sqrt()
    inputs = torch.cat([centred * (masks * (0.3 / contrast)), masks], dim=1)
    return inputs.contiguous(memory_format=torch.channels_last)


def decoded(output: Tensor, frames: Tensor) -> tuple[Floats, Floats, Floats]:
    """Rotations (n, 3, 3), centres (n, 2) and radii (n,) in the pictures that the crops came from."""
    values, maps = output.cpu().double().numpy(), frames.cpu().double().numpy()
    spins = Rotation.from_rotvec(np.arctan2(maps[:, 1, 0], maps[:, 0, 0])[:, None] * [0, 0, 1]).as_matrix()
    centres = (maps[:, :, :2] @ values[:, 9:11, None])[..., 0] + maps[:, :, 2]
    radii = np.exp(values[:, 11]) * np.hypot(maps[:, 0, 0], maps[:, 1, 0])
    return spins @ nearest_rotation(values[:, :9].reshape(-1, 3, 3)), centres, radii


@torch.inference_mode()
def network_starts(network: PoseNetwork, mesh: Mesh, sighting: Sighting) -> Pose:
    """Poses in the frame of the sighting's views: the mean of each group of answers that agree, largest first."""
    view = sighting.view(0.9 * SIDE, 0.1)
    side = max(view.mask.shape)
    picture = np.zeros((side, side, 4), np.float32)
    picture[: view.camera.height, : view.camera.width] = np.dstack([view.colours, view.mask * view.in_frame])
    pictures = torch.from_numpy(picture).to(network.device).permute(2, 0, 1).expand(TURNS, -1, -1, -1)
    frames = crop_frames(pictures[:, 3:], torch.arange(TURNS, device=network.device) * (2 * torch.pi / TURNS))
    crops = cropped(pictures, frames)
    rotations, centres, radii = decoded(network(network_input(crops[:, :3], crops[:, 3:])), frames)
    depths = np.maximum(view.camera.fx / (radii * side / 2), 1.1) * mesh.radius
    places = view.camera.rays((centres + 1) * side / 2 - 0.5) * depths[:, None]
    means = ((nearest_rotation(rotations[group].sum(0)), places[group].mean(0)) for group in agreeing(rotations))
    return Pose.stack([seen_towards(rotation, place, mesh.centre) for rotation, place in means])


def write_network(path: Path, network: PoseNetwork, facts: dict[str, str]) -> None:
    write_weights(path, network.state_dict(), {"kind": "pose", "format": FORMAT, **facts})


def read_network(path: Path) -> PoseNetwork:
    tensors, facts = read_weights(path)
    if (facts.get("kind"), facts.get("format")) != ("pose", FORMAT):
        raise StudioError(f"{path} is not a pose network that this version of Pose Studio can read.")
    network = PoseNetwork()
    network.load_state_dict(tensors)
    return network.eval()
