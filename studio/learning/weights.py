"""Tensors on disk, as safetensors: loading them runs no code. Reading only the facts does not import torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, safe_open

from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

if TYPE_CHECKING:
    from torch import Tensor


def write_weights(path: Path, tensors: dict[str, "Tensor"], facts: dict[str, str]) -> None:
    from safetensors.torch import save

    with replacing(path) as scratch:
        scratch.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, facts))


def read_weights(path: Path) -> tuple[dict[str, "Tensor"], dict[str, str]]:
    """The tensors, on the CPU, and the facts that were written with them."""
    with _opened(path, "pt") as file:
        return {name: file.get_tensor(name).clone() for name in file.keys()}, file.metadata() or {}  # noqa: SIM118


def read_facts(path: Path) -> dict[str, str]:
    with _opened(path, "np") as file:
        return file.metadata() or {}


@contextmanager
def _opened(path: Path, framework: str) -> Iterator[Any]:
    try:
        with safe_open(path, framework) as file:
            yield file
    except (OSError, SafetensorError) as error:
        raise StudioError(f"Cannot read the network {path}: {error}. Delete it and train again.") from error
