"""The autoencoder and MLP against what they replace: a plain augmented autoencoder with nearest-neighbour look-up.

Both have the same encoder, training pictures and steps, and are given the same crops, ids and boxes.
"""

import argparse
import json
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from suite.tables import heading
from torch import Tensor, nn
from torch.nn import functional

import studio
from studio.geometry.bending import sheet_grid
from studio.geometry.pose import Pose, rotation_angle
from studio.learning.devices import half_precision
from studio.learning.layers import block, fold_norms
from studio.learning.trainer import Schedule, fit
from studio.learning.weights import read_weights, write_weights
from studio.markers.networks import CPU, LATENT, SPAN, Reader, crops_of, encoder, shipped_networks
from studio.markers.orientations import described
from studio.markers.samples import CELLS, Sampler
from studio.markers.training import CLOSE_UPS, MOST_BACKGROUNDS
from studio.runtime.progress import SILENT

TARGET_SIDE, TARGET_DISTANCE = 32, 6.0
VIEWS = 23_040
"""Of the codebook. Crops are upright to a quarter turn, so this is as dense as 92,160 over all rolls."""


class Plain(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = encoder(2 * LATENT)
        layers = [block(2 * LATENT, 1024, 1), nn.PixelShuffle(4), block(64, 128, 3), nn.PixelShuffle(2)]
        self.decoder = nn.Sequential(*layers, block(32, 64, 3), nn.Conv2d(64, 16, 1), nn.PixelShuffle(4))
        self.to(memory_format=torch.channels_last)

    def forward(self, crops: Tensor) -> Tensor:
        return self.encoder(crops)


class Reconstructing:
    """From a deformed crop, the black square flat and clean at the same orientation."""

    def __init__(self, network: Plain, sampler: Sampler) -> None:
        self.network, self._sampler = network, sampler

    def sample(self, generator: torch.Generator) -> tuple[Tensor, ...]:
        chance = np.random.default_rng(generator.initial_seed())
        drawn = self._sampler.close_ups(CLOSE_UPS, int(chance.choice(CELLS)), 0, chance)
        corners = sheet_grid(2)[[0, 1, 3, 2]] @ drawn.rotations[..., :2].swapaxes(1, 2)
        seen = corners[..., :2] / (1 + corners[..., 2:] / TARGET_DISTANCE) * TARGET_SIDE / SPAN + TARGET_SIDE / 2
        targets = np.zeros((CLOSE_UPS, TARGET_SIDE, TARGET_SIDE), np.uint8)
        for target, own in zip(targets, seen, strict=True):
            cv2.fillConvexPoly(target, (own * 256).astype(np.int32), 255, cv2.LINE_AA, 8)
        return crops_of(torch.from_numpy(drawn.pictures).float()), torch.from_numpy(targets / np.float32(255))

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        with half_precision(output.device):
            drawn = self.network.decoder(output)
        return 50 * functional.mse_loss(drawn[:, 0].float().sigmoid(), targets[0])

    def metrics(self) -> dict[str, float]:
        return {}


def trained(path: Path, steps: int) -> dict[str, Tensor]:
    """The plain encoder's weights and its codebook, which are made once."""
    if not path.exists():
        torch.manual_seed(0)
        plain, chance = Plain(), np.random.default_rng(0)
        sampler = Sampler(MOST_BACKGROUNDS, chance)
        fit(Reconstructing(plain, sampler), Schedule(steps, 0), path.with_suffix(".checkpoint"), SILENT)
        codes, views = [], []
        for _ in range(VIEWS // CLOSE_UPS):
            drawn = sampler.close_ups(CLOSE_UPS, int(chance.choice(CELLS)), 0, chance)
            codes.append(plain(crops_of(torch.from_numpy(drawn.pictures).float())).detach().flatten(1))
            views.append(torch.from_numpy(described(drawn.rotations)))
        write_weights(path, plain.state_dict() | {"codes": torch.cat(codes), "views": torch.cat(views)}, {})
    return read_weights(path)[0]


class LookingUp(nn.Module):
    """Stands in for the reader, and differs from it only in the orientations."""

    def __init__(self, reader: Reader, tensors: dict[str, Tensor]) -> None:
        super().__init__()
        self.reader, self.plain, self.warp, self.clean = reader, Plain().eval(), reader.warp, reader.clean
        self.codes, self.views = functional.normalize(tensors.pop("codes")), tensors.pop("views")
        self.plain.load_state_dict(tensors)
        fold_norms(self.plain)
        self.plain.to(reader.encoder[-1].weight.dtype)

    def forward(self, crops: Tensor) -> Tensor:
        self.crops = crops
        return self.reader(crops)

    def orientation(self, _: Tensor | None = None) -> Tensor:
        latents = self.plain(self.crops).flatten(1).float()
        # Neighbours differ by less than half precision resolves.
        with torch.autocast("cpu", enabled=False):
            return self.views[(latents @ self.codes.T).argmax(1)]


def errors(folder: Path) -> np.ndarray:
    """Degrees and millimetres of the deformed markers that are found, without the refinement."""
    truth, found = json.loads((folder / "truth.json").read_text()), []
    for name, markers in truth["photos"].items():
        given = {"camera": folder / "camera.json", "side": truth["side_m"], "refine": False}
        poses = {each.id: each.pose for each in studio.find_markers(folder / name, truth["dictionary"], **given)}
        for marker in markers:
            if marker["shape"] != "flat" and marker["id"] in poses:
                pose, true = poses[marker["id"]].camera_from_marker, Pose.from_matrix(marker["camera_from_marker"])
                distance = np.linalg.norm(pose.translation - true.translation)
                found.append((np.degrees(rotation_angle(pose.rotation, true.rotation)), 1000 * distance))
    return np.array(found)


@torch.inference_mode()
@half_precision(CPU)
def milliseconds(stage) -> float:
    times = []
    for _ in range(200):
        start = time.perf_counter()
        stage()
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("deformed", type=Path, help="photos with truth.json and camera.json")
    parser.add_argument("weights", type=Path, help="of the plain autoencoder; it is trained if the file is missing")
    parser.add_argument("--steps", type=int, default=10_000)
    arguments = parser.parse_args()
    networks = shipped_networks()
    reader, baseline = networks.reader, LookingUp(networks.reader, trained(arguments.weights, arguments.steps))
    mine = errors(arguments.deformed)
    networks.reader = baseline
    theirs = errors(arguments.deformed)
    baseline.crops = crops = baseline.crops[:1].repeat(4, 1, 1, 1)
    rows = {
        "Mean orientation error, °": (mine[:, 0].mean(), theirs[:, 0].mean()),
        "Median orientation error, °": (np.median(mine[:, 0]), np.median(theirs[:, 0])),
        "Mean position error, mm": (mine[:, 1].mean(), theirs[:, 1].mean()),
        "Four crops to orientations, ms": (
            milliseconds(lambda: reader.orientation(reader(crops)[:, 0])),
            milliseconds(baseline.orientation),
        ),
    }
    print(heading(f"{len(mine)} markers", "MLP", "Look-up", "Change"))
    for name, (new, old) in rows.items():
        print(f"| {name} | {new:.1f} | {old:.1f} | {new / old - 1:+.0%} |")
