"""Tensors on disk, as safetensors: loading them runs no code."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from studio.runtime.errors import StudioError
from studio.runtime.files import replacing


def write_weights(path: Path, tensors: dict[str, Tensor], facts: dict[str, str]) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, facts))


def read_weights(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors, on the CPU, and the facts that were written with them."""
    try:
        with safe_open(path, "pt") as file:
            return {name: file.get_tensor(name).clone() for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise StudioError(f"Cannot read the network {path}: {error}. Delete it and train again.") from error
