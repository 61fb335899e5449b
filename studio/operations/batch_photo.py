"""The poses in one photo of a batch. The same code runs in the caller's process, in a worker and on a cluster."""

import time
import traceback
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np

from studio.formats import bop
from studio.formats.photo import Photo
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.symmetry import Symmetries
from studio.operations.estimate import Estimate, estimate
from studio.operations.find import find_objects, sought_of
from studio.operations.inputs import load_mesh, load_photo
from studio.operations.loaded import estimator_for, network_for, segmenter_from, symmetries_of
from studio.operations.together import Boxed, estimate_together
from studio.runtime import faults
from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.files import file_version
from studio.runtime.progress import SILENT, Progress, Share
from studio.runtime.threads import serial_algebra

if TYPE_CHECKING:
    from studio.pose.estimator import Estimator

_warm: "WeakSet[Estimator]" = WeakSet()


@dataclass(frozen=True)
class Model:
    path: Path
    digest: str
    symmetries: Symmetries | None


@dataclass(frozen=True)
class Options:
    networks: Path
    weights: Path | None
    refine: bool
    segmenter: bool
    """Whether it is used at all."""


@dataclass(frozen=True)
class Task:
    """All that decides one photo's poses. Paths are absolute. With no boxes and no starts, the detector looks."""

    scene_id: int
    image_id: int
    path: Path
    intrinsics: tuple[float, float, float, float]
    """fx, fy, cx, cy"""
    options: Options
    models: dict[int, Model]
    boxes: tuple[bop.Detection, ...] = ()
    starts: tuple[bop.Result, ...] = ()


@dataclass(frozen=True)
class Outcome:
    results: tuple[bop.Result, ...] = ()
    failures: tuple[str, ...] = ()


@serial_algebra()
def photo_poses(task: Task, progress: Progress = SILENT) -> Outcome:
    """What is wrong with the photo is among the failures. What would be wrong for every photo is raised."""
    meshes = _prepared(task, progress)
    began = time.perf_counter()
    try:
        photo = load_photo(task.path)
        height, width = photo.pixels.shape[:2]
        method = _targeted if task.boxes or task.starts else _detected
        outcome = method(task, photo, Camera(*task.intrinsics, width, height), meshes, progress)
    except Cancelled:
        raise
    except StudioError as error:
        return Outcome(failures=(f"{task.path}: {error}",))
    except Exception:
        faults.record(f"batch, {task.path}\n{(details := traceback.format_exc())}")
        return Outcome(failures=(f"{task.path}: Something unexpected went wrong: {faults.gist(details)}.",))
    seconds = time.perf_counter() - began
    return replace(outcome, results=tuple(replace(result, seconds=seconds) for result in outcome.results))


def load_segmenter(options: Options, progress: Progress = SILENT) -> None:
    if options.segmenter:
        segmenter_from(options.weights, progress)


def model_mesh(path: Path) -> Mesh:
    """Kept for longer than `load_mesh` keeps it, since all that is prepared for a mesh goes with it."""
    return _mesh(path, file_version(path))


@lru_cache(maxsize=64)
def _mesh(path: Path, version: object) -> Mesh:
    return load_mesh(path, "mm")


def _prepared(task: Task, progress: Progress) -> dict[int, Mesh]:
    """The task's meshes, with all the work done that only a process's first photo of them would wait for."""
    meshes, options = {key: model_mesh(model.path) for key, model in task.models.items()}, task.options
    for key, mesh in meshes.items():
        if mesh.digest != task.models[key].digest:
            raise StudioError(f"{task.models[key].path} is not the mesh that the batch began with.")
        estimator = estimator_for(mesh)
        if estimator not in _warm and (options.refine or (task.boxes and not task.starts)):
            estimator.warm_up(progress)
            _warm.add(estimator)
        if task.boxes and not task.starts:
            network_for(mesh, options.networks)
            if task.models[key].symmetries is None:
                symmetries_of(mesh)
    if not (task.boxes or task.starts):
        sought_of(list(meshes.values()), options.networks, [model.symmetries for model in task.models.values()])
    load_segmenter(options, progress)
    return meshes


def _detected(task: Task, photo: Photo, camera: Camera, meshes: dict[int, Mesh], progress: Progress) -> Outcome:
    found = find_objects(
        photo,
        list(meshes.values()),
        camera=camera,
        symmetries=[model.symmetries for model in task.models.values()],
        # A doubtful pose costs a benchmark nothing, as long as it is ranked last.
        least_confidence=0,
        progress=progress,
        **vars(task.options),
    )
    ids, key = list(meshes), (task.scene_id, task.image_id)
    return Outcome(
        tuple(bop.Result(*key, ids[one.index], one.rank, one.camera_from_object, 0) for one in found.objects)
    )


def _targeted(task: Task, photo: Photo, camera: Camera, meshes: dict[int, Mesh], progress: Progress) -> Outcome:
    options, ids = task.options, [target.object_id for target in task.starts or task.boxes]
    if task.starts:
        shares = [Share(progress, f"Object {done + 1} of {len(ids)}", done, len(ids)) for done in range(len(ids))]
        fits = [
            _refined(task, photo, camera, meshes[start.object_id], start, share)
            for start, share in zip(task.starts, shares, strict=True)
        ]
    else:
        fits = estimate_together(
            photo,
            [Boxed(meshes[one.object_id], one.box, None, task.models[one.object_id].symmetries) for one in task.boxes],
            camera=camera,
            networks=options.networks,
            weights=options.weights,
            refine=options.refine,
            progress=progress,
        )
    results, failures = [], []
    for key, fit in zip(ids, fits, strict=True):
        if isinstance(fit, StudioError):
            failures.append(f"{task.path}, object {key}: {fit}")
        else:
            results.append(bop.Result(task.scene_id, task.image_id, key, fit.confidence, fit.camera_from_object, 0))
    return Outcome(tuple(results), tuple(failures))


def _refined(
    task: Task, photo: Photo, camera: Camera, mesh: Mesh, start: bop.Result, progress: Progress
) -> Estimate | StudioError:
    centre = camera.project(start.camera_from_object.apply(mesh.centre))
    own = (each.box for each in task.boxes if each.object_id == start.object_id)
    try:
        return estimate(
            photo,
            mesh,
            camera=camera,
            box=min(own, key=lambda box: float(np.linalg.norm(box.centre - centre)), default=None),
            start=start.camera_from_object,
            symmetries=task.models[start.object_id].symmetries,
            weights=task.options.weights,
            refine=task.options.refine,
            progress=progress,
        )
    except StudioError as error:
        return error
