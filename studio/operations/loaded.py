"""What is slow to prepare, kept for the life of the process. Torch is imported only when a network is used."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.learning.weights import read_facts
from studio.operations.inputs import PathLike
from studio.project.records import MeshRecord
from studio.runtime.assets import data_folder
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.pose.estimator import Estimator
    from studio.pose.network import PoseNetwork
    from studio.segmentation.follower import Follower
    from studio.segmentation.sam import Segmenter

_segmenters: dict[Path | None, "Segmenter"] = {}
_followers: dict[Path | None, Any] = {}


@lru_cache(maxsize=16)
def estimator_for(mesh: Mesh) -> "Estimator":
    from studio.pose.estimator import Estimator

    return Estimator(mesh)


@lru_cache(maxsize=64)
def symmetries_of(mesh: Mesh) -> Symmetries:
    from studio.pose.symmetries import find_symmetries

    return find_symmetries(mesh)


def segmenter_from(weights: PathLike | None, progress: Progress) -> "Segmenter":
    folder = None if weights is None else Path(weights)
    if folder not in _segmenters:
        progress.report("Loading the segmenter")
        from studio.segmentation.sam import Segmenter

        _segmenters[folder] = Segmenter(folder, progress)
    return _segmenters[folder]


def follower_from(weights: PathLike | None, progress: Progress) -> "Follower":
    """A new one, which has seen no object yet, on the kept model."""
    progress.report("Loading the segmenter")
    from studio.segmentation.follower import Follower, load_follower

    if (folder := None if weights is None else Path(weights)) not in _followers:
        _followers[folder] = load_follower(folder, progress)
    return Follower(_followers[folder])


def networks_folder(networks: PathLike | None) -> Path:
    return data_folder() / "networks" if networks is None else Path(networks)


def network_path(mesh: Mesh | MeshRecord, networks: PathLike | None) -> Path:
    """Where this mesh's pose network is, or would be. The name comes from the mesh's content."""
    return networks_folder(networks) / f"pose-{mesh.digest[:20]}.safetensors"


def network_for(mesh: Mesh, networks: PathLike | None) -> "PoseNetwork | None":
    path = network_path(mesh, networks)
    if not path.is_file():
        return None
    if read_facts(path).get("mesh", mesh.digest) != mesh.digest:
        raise StudioError(f"{path} was trained for another mesh, and has been renamed. Delete it and train again.")
    return _network(path, path.stat().st_mtime_ns)


def check_networks(meshes: Iterable[Mesh], networks: PathLike | None) -> None:
    """A folder that the user names must serve at least one of the meshes."""
    if networks is not None and not any(network_path(mesh, networks).is_file() for mesh in meshes):
        raise StudioError(
            f"{networks} has no network that was trained for this mesh in this unit. Make one with 'studio train'."
        )


@lru_cache(maxsize=16)
def _network(path: Path, version: int) -> "PoseNetwork":
    from studio.pose.network import read_network

    return read_network(path)
