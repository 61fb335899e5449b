"""Which meshes have a detector."""

from collections.abc import Sequence
from pathlib import Path

from studio.detection.files import detectors_for
from studio.operations.inputs import PathLike
from studio.operations.loaded import networks_folder
from studio.project.records import MeshRecord
from studio.runtime.assets import resource_path


def detector_files(digests: Sequence[str], networks: PathLike | None = None) -> dict[str, Path]:
    """By `Mesh.digest`, the detector of each mesh that has one: in `networks`, or else the sample's own."""
    files = detectors_for(digests, [networks_folder(networks), resource_path(".")])
    return {digest: path for path, own in files.items() for digest in own}


def with_detector(meshes: Sequence[MeshRecord], networks: PathLike | None = None) -> list[MeshRecord]:
    files = detector_files([mesh.digest for mesh in meshes], networks)
    return [mesh for mesh in meshes if mesh.digest in files]
