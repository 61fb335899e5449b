"""Training networks for meshes."""

import os
from collections.abc import Sequence
from pathlib import Path

from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.learning.weights import read_facts
from studio.operations.inputs import MeshLike, PathLike, load_mesh
from studio.operations.loaded import network_path, symmetries_of
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.progress import SILENT, Progress, Share

POSE_STEPS = 3200
"""Few enough to end within three minutes on two cores that lack bfloat16."""


def train(
    meshes: MeshLike | Sequence[MeshLike],
    *,
    unit: str | None = None,
    kind: str = "pose",
    out: PathLike | None = None,
    symmetries: Sequence[Symmetries | None] | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> list[Path]:
    """Train a network for each mesh on synthetic pictures, and return their files.

    They go to `out`, or to the user's own folder, where estimation looks by default. An interrupted run goes on where
    it stopped. A mesh keeps its network if that had at least as many steps.
    Each mesh's `symmetries` are detected unless given.
    """
    if kind != "pose":
        raise StudioError(f"There is no network of the kind '{kind}'. The kinds are: pose.")
    if (steps is not None and steps < 1) or seed < 0:
        raise StudioError("Training needs at least one step, and a seed that is not negative.")
    given = [meshes] if isinstance(meshes, str | os.PathLike | Mesh) else meshes
    loaded = [load_mesh(mesh, unit) for mesh in given]
    paths = [network_path(mesh, out) for mesh in loaded]
    for index, (mesh, path) in enumerate(zip(loaded, paths, strict=True)):
        check_writable(path)
        if path.is_file() and int(read_facts(path).get("steps", 0)) >= (steps or POSE_STEPS):
            continue
        from studio.learning.trainer import Schedule
        from studio.pose.training import train_pose_network

        share = (
            progress if len(loaded) == 1 else Share(progress, f"Mesh {index + 1} of {len(loaded)}", index, len(loaded))
        )
        train_pose_network(
            mesh,
            (symmetries and symmetries[index]) or symmetries_of(mesh),
            path,
            Schedule(steps or POSE_STEPS, seed),
            share,
        )
    return paths


def is_trained(mesh: MeshLike, unit: str | None = None, networks: PathLike | None = None) -> bool:
    return network_path(load_mesh(mesh, unit), networks).is_file()
