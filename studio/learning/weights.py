"""Tensors on disk, as safetensors: loading them runs no code. Reading only the facts does not import torch."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError, deserialize, safe_open

from studio.runtime.errors import StudioError
from studio.runtime.files import replacing

if TYPE_CHECKING:
    from torch import Tensor, nn

CHECKSUM = "crc32"


def write_weights(path: Path, tensors: dict[str, "Tensor"], facts: dict[str, str]) -> None:
    from safetensors.torch import save

    tensors = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(save(tensors, facts | {CHECKSUM: _checksum(save(tensors))}))


def halved(network: "nn.Module") -> dict[str, "Tensor"]:
    """Its tensors, with the kernels in float16, which halves the file."""
    return {name: value.half() if value.ndim > 1 else value for name, value in network.state_dict().items()}


def read_weights(path: Path) -> tuple[dict[str, "Tensor"], dict[str, str]]:
    """The tensors, on the CPU, and the facts that were written with them."""
    facts = checked_facts(path)
    with _opened(path, "pt") as file:
        return {name: file.get_tensor(name).clone() for name in file.keys()}, facts  # noqa: SIM118


def checked_facts(path: Path) -> dict[str, str]:
    """As `read_facts`, once the tensors are found to be as they were written. Older files have no checksum."""
    facts = read_facts(path)
    if (checksum := facts.pop(CHECKSUM, None)) and checksum != _checksum(path.read_bytes()):
        raise StudioError(f"Cannot read the network {path}: it is damaged. Delete it and train again.")
    return facts


def read_facts(path: Path) -> dict[str, str]:
    with _opened(path, "np") as file:
        return file.metadata() or {}


def _checksum(content: bytes) -> str:
    """Of a file's tensors: their names, types, shapes and values."""
    layout = sorted(
        (name, each["dtype"], each["shape"], zlib.crc32(each["data"])) for name, each in deserialize(content)
    )
    return str(zlib.crc32(repr(layout).encode()))


@contextmanager
def _opened(path: Path, framework: str) -> Iterator[Any]:
    try:
        with safe_open(path, framework) as file:
            yield file
    except (OSError, SafetensorError) as error:
        raise StudioError(f"Cannot read the network {path}: {error}. Delete it and train again.") from error
