"""Training networks for meshes, and those that read markers."""

import os
from collections.abc import Sequence
from pathlib import Path

from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.learning.weights import read_facts
from studio.operations.detectors import DetectorOptions, check_schedule, make_detector
from studio.operations.inputs import MeshLike, PathLike, PhotoLike, load_mesh
from studio.operations.loaded import network_path, symmetries_of
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.progress import SILENT, Progress, Share

KINDS = ("pose", "detector", "markers")
POSE_STEPS = 3200
"""Few enough to end within three minutes on two cores that lack bfloat16."""
MARKER_STEPS = 10_000
"""With seed 0, the schedule of the shipped marker networks."""


def train(
    meshes: MeshLike | Sequence[MeshLike],
    *,
    unit: str | None = None,
    kind: str = "pose",
    out: PathLike | None = None,
    symmetries: Sequence[Symmetries | None] | None = None,
    backgrounds: Sequence[PhotoLike] = (),
    backbone: PathLike | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> list[Path]:
    """Train on synthetic pictures, and return each mesh's file: its own `pose` network, or one `detector` for all.

    A detector's scenes also use `backgrounds`, photos or folders of them without the objects. Its `backbone` is a
    folder with a ResNet-18, in place of a download from the model hub.

    They go to `out`, or to the user's own folder, where estimation looks by default. An interrupted run goes on where
    it stopped. A mesh keeps its network if that had at least as many steps.
    Each mesh's `symmetries` are detected unless given.
    """
    if kind == "markers":
        raise StudioError("The marker networks need no mesh. Train them with train_markers.")
    if kind not in KINDS:
        raise StudioError(f"There is no network of the kind '{kind}'. The kinds are: {', '.join(KINDS)}.")
    if kind == "pose" and (backgrounds or backbone):
        raise StudioError(
            "Only a detector takes backgrounds or a backbone. A pose network sees the masked object alone."
        )
    check_schedule(steps, seed)
    given = [meshes] if isinstance(meshes, str | os.PathLike | Mesh) else meshes
    loaded = [load_mesh(mesh, unit) for mesh in given]
    if kind == "detector":
        options = DetectorOptions(out, backgrounds, backbone, steps, seed)
        return [make_detector(loaded, symmetries or [None] * len(loaded), {}, options, progress)] * len(loaded)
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


def train_markers(out: PathLike, *, steps: int | None = None, seed: int = 0, progress: Progress = SILENT) -> Path:
    """Train the marker networks on synthetic pictures, by default as the shipped ones were, into the folder `out`.

    An interrupted run goes on where it stopped.
    """
    check_schedule(steps, seed)
    check_writable(path := Path(out, "markers.safetensors"))
    from studio.learning.trainer import Schedule
    from studio.markers import training

    training.train_markers(path, Schedule(steps or MARKER_STEPS, seed), progress)
    return path
