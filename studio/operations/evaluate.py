"""Scoring BOP results against a dataset's ground truth."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from studio.formats import bop, bop_truth
from studio.geometry.arrays import Floats
from studio.geometry.errors import PoseErrors, diameter, pose_errors
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.operations.inputs import PathLike, load_mesh
from studio.runtime.errors import StudioError
from studio.runtime.progress import SILENT, Progress

STEPS = np.arange(1, 11)
RIGHT = 0.2
"""The share of the diameter under which MSSD makes a pose right, for the AUROC."""
SHOWN = {"deg": ("angle", 180 / np.pi), "mm": ("distance", 1000), "camera_mm": ("camera_distance", 1000)}
Key = tuple[int, int, int]


@dataclass(frozen=True)
class TargetScore:
    """One instance that was to be found. `score` and `errors` are None if no result was given for it."""

    scene_id: int
    image_id: int
    object_id: int
    diameter: float
    score: float | None
    errors: PoseErrors | None
    recalls: dict[str, float]
    """For mssd, mspd, add and projection: the share of thresholds passed, as the mean over the object's instances."""

    @property
    def right(self) -> bool:
        return self.errors is not None and self.errors.mssd < RIGHT * self.diameter

    def to_json(self) -> dict[str, Any]:
        facts = {name: value for name, value in vars(self).items() if name != "recalls"}
        return facts | {"errors": self.errors and self.errors._asdict()}


@dataclass(frozen=True)
class Evaluation:
    targets: list[TargetScore]

    @property
    def overall(self) -> dict[str, float | None]:
        return _summary(self.targets)

    @property
    def objects(self) -> dict[int, dict[str, float | None]]:
        ids = sorted({target.object_id for target in self.targets})
        return {key: _summary([target for target in self.targets if target.object_id == key]) for key in ids}

    def to_json(self) -> dict[str, Any]:
        return {"all": self.overall, "objects": self.objects, "targets": [each.to_json() for each in self.targets]}


def evaluate(
    dataset: PathLike,
    results: PathLike,
    *,
    targets: PathLike | None = None,
    split: str = "test",
    progress: Progress = SILENT,
) -> Evaluation:
    """Compares a BOP results file with the ground truth.

    `targets` is a BOP list of targets or detections. By default it is the dataset's detections.json, or else its
    test_targets_bop19.json; with neither, every instance is a target.
    """
    dataset = Path(dataset)
    progress.report("Reading the dataset")
    given: dict[Key, list[bop.Result]] = defaultdict(list)
    for result in sorted(bop.read_results(Path(results)), key=lambda result: -result.score):
        given[result.scene_id, result.image_id, result.object_id].append(result)
    cameras = {(image.scene_id, image.image_id): image.camera for image in bop.read_test_images(dataset, split)}
    wanted, infos = _wanted(dataset, split, targets), bop_truth.read_model_infos(dataset)
    meshes: dict[int, Mesh] = {}
    scores = []
    for index, (key, truths) in enumerate(sorted(wanted.items(), key=lambda item: item[0])):
        progress.report("Scoring", index / len(wanted))
        scene_id, image_id, object_id = key
        if (camera := cameras.get((scene_id, image_id))) is None:
            raise StudioError(f"{dataset} has ground truth for scene {scene_id}, image {image_id}, but not its photo.")
        if object_id not in meshes:
            meshes[object_id] = load_mesh(bop.mesh_path(dataset, object_id), "mm")
        mesh = meshes[object_id]
        if object_id not in infos:
            infos[object_id] = bop_truth.ModelInfo(diameter(mesh.vertices), Symmetries())
        info, best = infos[object_id], given[key][: len(truths)]
        errors = [
            [pose_errors(result.camera_from_object, truth, mesh, info.symmetries, camera) for truth in truths]
            for result in best
        ]
        table = np.reshape(errors, (len(best), len(truths), len(PoseErrors._fields)))
        recalls, pairs = _matched(table, info.diameter, camera.width)
        for column in range(len(truths)):
            row = pairs.get(column)
            score, error = (None, None) if row is None else (best[row].score, errors[row][column])
            scores.append(TargetScore(*key, info.diameter, score, error, recalls))
    return Evaluation(scores)


def _wanted(dataset: Path, split: str, targets: PathLike | None) -> dict[Key, list[Pose]]:
    """The true poses to find. Where fewer are asked for than there are, BOP takes the most visible."""
    truths, shares = bop_truth.read_truths(dataset, split), bop_truth.read_visibilities(dataset, split)
    if not truths:
        raise StudioError(f"{dataset / split} has no ground truth: no scene has a scene_gt.json with poses.")
    usual = [dataset / "detections.json", dataset / bop_truth.TARGETS_FILE] if split == "test" else []
    source = next(filter(Path.exists, usual), None) if targets is None else Path(targets)
    every = Counter((*image, truth.object_id) for image, entries in truths.items() for truth in entries)
    wanted = {}
    for key, count in (+(every if source is None else bop_truth.read_targets(source))).items():
        if count > every[key]:
            raise StudioError(
                f"{source} asks for {count} of object {key[2]} in scene {key[0]}, image {key[1]}, "
                f"but the ground truth has {every[key]}."
            )
        entries, visible = truths[key[:2]], dict(enumerate(shares.get(key[:2], ())))
        own = [place for place, truth in enumerate(entries) if truth.object_id == key[2]]
        chosen = sorted(own, key=lambda place: -visible.get(place, 0))[:count]
        wanted[key] = [entries[place].camera_from_object for place in sorted(chosen)]
    if not wanted:
        raise StudioError(f"{source or dataset} has no targets.")
    return wanted


def _matched(table: Floats, size: float, width: int) -> tuple[dict[str, float], dict[int, int]]:
    """From `PoseErrors` by result, best scored first, and by truth: the recalls, and the result of each truth."""
    limits: dict[str, list[float]] = {
        "mssd": (0.05 * size * STEPS).tolist(),
        "mspd": (5 * width / 640 * STEPS).tolist(),
        "add": [0.1 * size],
        "projection": [5.0],
    }
    errors = dict(zip(PoseErrors._fields, np.moveaxis(table, 2, 0), strict=True))
    recalls = {
        name: float(np.mean([len(_greedy(errors[name], [limit])) for limit in limits[name]])) / table.shape[1]
        for name in limits
    }
    return recalls, _greedy(errors["mssd"], [RIGHT * size, np.inf])


def _greedy(errors: Floats, limits: Sequence[float]) -> dict[int, int]:
    """Row by column. Under each limit in turn, each row that is still free takes the nearest free column."""
    pairs: dict[int, int] = {}
    for limit in limits:
        for row, values in enumerate(errors):
            free = [column for column, value in enumerate(values) if value < limit and column not in pairs]
            if free and row not in pairs.values():
                pairs[min(free, key=values.__getitem__)] = row
    return pairs


def _summary(targets: list[TargetScore]) -> dict[str, float | None]:
    """Recalls are percentages. They and the medians count misses against the method; means and the AUROC do not."""
    recalls = {name: 100 * float(np.mean([each.recalls[name] for each in targets])) for name in targets[0].recalls}
    found = [target for target in targets if target.errors]
    missed = len(targets) - len(found)
    summary: dict[str, float | None] = {"targets": len(targets), "missed": missed}
    summary |= {"ar": (recalls["mssd"] + recalls["mspd"]) / 2, **recalls}
    for name, (field, scale) in SHOWN.items():
        values = [getattr(target.errors, field) * scale for target in found]
        median = float(np.median(values + [np.inf] * missed))
        summary[f"median_{name}"] = median if median < np.inf else None
        summary[f"mean_{name}"] = float(np.mean(values)) if values else None
    return summary | {"auroc": _auroc(found)}


def _auroc(targets: list[TargetScore]) -> float | None:
    """The chance that a right pose outscores a wrong one (Mann and Whitney's U); None unless there are both."""
    right, wrong = (sorted(each.score or 0 for each in targets if each.right == side) for side in (True, False))
    if not (right and wrong):
        return None
    # A tie counts half.
    return float(np.mean([np.searchsorted(wrong, right, side) for side in ("left", "right")])) / len(wrong)
