"""The targets of a calibration, found in their photos."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from studio.calibration.board import Board, parse_board
from studio.calibration.conclusion import Scene, Subject
from studio.calibration.corners import find_corners
from studio.calibration.points import board_sight, once_each, pair_sight
from studio.calibration.result import Calibration
from studio.calibration.tracing import trace_edge
from studio.formats.photo import Photo
from studio.geometry.arrays import Floats, Mask
from studio.geometry.camera import Camera
from studio.geometry.cuboid import cuboid
from studio.geometry.mesh import Mesh
from studio.geometry.pairs import pair_arrays
from studio.operations.inputs import PathLike, as_pose, load_mask, load_mesh
from studio.operations.loaded import estimator_for, symmetries_of
from studio.operations.segment import checked_prompt, segment, segment_near
from studio.operations.targets import Line, Shot, Target
from studio.pose.pnp import FEWEST_PAIRS
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.calibration.meshes import MeshSight

LEAST_CONFIDENCE = 0.2
"""Below this, a mesh's pose is more likely a misfit than a hard case."""
WRONG_SHAPE, USUAL_MISS = 0.002, 1.3
"""A share of the object, and pixels. If most points miss by more than both, a wrong lens may hide a wrong shape."""
SMALLEST, LARGEST = 0.002, 20.0
"""In metres. An object beyond these is more likely in the wrong unit."""


class _NoBoard(StudioError):
    """Among several photos, this only leaves one out."""


@dataclass
class Gathered:
    """Photos are added one by one, so that only those with meshes stay in memory."""

    weights: PathLike | None
    scenes: list[Scene] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    _meshes: dict[tuple[int, int], "MeshSight"] = field(default_factory=dict)
    """By the index of the photo and of the subject in it."""

    def add(self, name: str, photo: Photo, shot: Shot, guess: Camera, progress: Progress) -> None:
        subjects: list[Subject] = []
        try:
            lines = [_traced(photo, line) for line in shot.lines]
            for target in shot.targets:
                try:
                    subjects.append(self._subject(photo, target, guess, len(subjects), progress))
                except _NoBoard as error:
                    self.problems.append(f"{name}: {error}")
        except StudioError as error:
            error.args = (f"{name}: {error}",)
            raise
        self.scenes.append(Scene(name, subjects, lines, photo.cropped))

    def usable_scenes(self) -> list[Scene]:
        if not any(scene.subjects for scene in self.scenes):
            raise StudioError(self.problems[0] + " Nor is the board in any other photo." * (len(self.problems) > 1))
        return self.scenes

    def objection(self, calibration: Calibration) -> str | None:
        """After the fit: why it cannot be trusted, if a mesh was not really found."""
        for (photo, subject), sight in self._meshes.items():
            fit = calibration.photos[photo].targets[subject]
            span = float(np.linalg.norm(np.ptp(fit.residuals.pixels, axis=0)))
            miss = np.median(np.linalg.norm(fit.residuals.errors, axis=1))
            if sight.confidence < LEAST_CONFIDENCE or miss > max(WRONG_SHAPE * span, USUAL_MISS):
                return (
                    f"In {self.scenes[photo].name}, {fit.name} does not match the photo well enough. "
                    "Check the mesh or the sides, mark the object more closely, or click point pairs."
                )
        return None

    def with_ambiguities(self, calibration: Calibration) -> Calibration:
        """Whether a mesh's pose has a rival is known only after its search."""
        photos = list(calibration.photos)
        for (photo, subject), sight in self._meshes.items():
            targets = list(photos[photo].targets)
            targets[subject] = replace(targets[subject], ambiguous=sight.ambiguous)
            photos[photo] = replace(photos[photo], targets=tuple(targets))
        return replace(calibration, photos=tuple(photos))

    def _subject(self, photo: Photo, target: Target, guess: Camera, place: int, progress: Progress) -> Subject:
        if sum(given is not None for given in (target.board, target.mesh, target.sides)) > 1:
            raise StudioError("One object is a board, a mesh or a box, not two of them.")
        for pairs in (target.pairs, target.checks):
            points, pixels = pair_arrays(pairs)
            checked_prompt(None, pixels.tolist(), (), guess.width, guess.height)
            if not np.isfinite(points).all():
                raise StudioError("A point pair has a coordinate that is not a finite number.")
        world = None if target.world_from_object is None else as_pose(target.world_from_object)
        subject = (
            self._board(photo, target, progress) if target.board else self._shape(photo, target, guess, place, progress)
        )
        if world and not subject.scaled:
            raise StudioError("A board needs the size of its squares to have a place in the world.")
        return replace(subject, name=target.name or subject.name, checks=target.checks, world_from_object=world)

    def _board(self, photo: Photo, target: Target, progress: Progress) -> Subject:
        if target.pairs or target.prompt.box or target.prompt.include or target.mask is not None:
            raise StudioError("A board is found by itself, and takes no box, mask or point pairs.")
        board = target.board if isinstance(target.board, Board) else parse_board(str(target.board))
        progress.report("Finding the board")
        try:
            sight = board_sight(board, *find_corners(photo.pixels, board))
        except StudioError as error:
            raise _NoBoard(str(error)) from error
        return Subject(sight, "the board", board.corners[[0, -1]], (), board.square is not None, board.ambiguous)

    def _shape(self, photo: Photo, target: Target, guess: Camera, place: int, progress: Progress) -> Subject:
        mesh, name = None, "the points"
        if target.sides is not None:
            mesh, name = cuboid(target.sides), "the box"
        elif target.mesh is not None:
            mesh = load_mesh(target.mesh, target.unit)
            name = "the mesh" if isinstance(target.mesh, Mesh) else Path(target.mesh).stem
        if mesh is not None and not SMALLEST <= (size := float(mesh.extent.max())) <= LARGEST:
            self.problems.append(
                f"As given, {name} is {size:.3g} m long. If its unit is wrong, so are the camera's positions."
            )
        marked = target.prompt.box or target.prompt.include or target.mask is not None or target.start is not None
        if mesh is not None and (marked or not target.pairs):
            from studio.calibration.meshes import MeshSight
            from studio.pose.search import Hints

            estimator, start = estimator_for(mesh), None if target.start is None else as_pose(target.start)
            mask, hints = (
                self._mask(photo, target, mesh, guess, progress),
                Hints(symmetries_of(mesh), tuple(target.pairs)),
            )
            sight = self._meshes[len(self.scenes), place] = MeshSight(
                estimator, photo.pixels, mask, hints, start, progress
            )
            return Subject(sight, name, mesh.bounds)
        pairs = once_each(target.pairs)
        if len(pairs) < FEWEST_PAIRS:
            raise StudioError(
                f"There are {len(pairs)} {'different ' * (len(pairs) < len(target.pairs))}point pairs to fit. "
                f"Give at least {FEWEST_PAIRS}, and better 8 or more."
                if target.pairs or target.checks
                else "There is nothing to calibrate from. Give a board, a mesh, a box's sides or point pairs."
            )
        points = pair_arrays(target.pairs)[0]
        bounds = np.array([points.min(0), points.max(0)]) if mesh is None else mesh.bounds
        return Subject(pair_sight(pairs, guess), name, bounds)

    def _mask(self, photo: Photo, target: Target, mesh: Mesh, guess: Camera, progress: Progress) -> Mask:
        prompt, weights = target.prompt, self.weights
        if target.mask is not None:
            return load_mask(target.mask, guess.width, guess.height)
        if target.start is None or prompt.box or prompt.include:
            return segment(photo, **vars(prompt), weights=weights, progress=progress)
        from studio.rendering.depth import depth_map

        drawn = np.isfinite(depth_map(estimator_for(mesh).model, guess, as_pose(target.start)))
        return segment_near(photo, drawn, weights=weights, progress=progress)


def _traced(photo: Photo, line: Line) -> Floats:
    clicks = np.asarray(line, float)
    checked_prompt(None, clicks.tolist(), (), *photo.pixels.shape[1::-1])
    try:
        return trace_edge(photo.pixels, clicks)
    except StudioError as error:
        start = "".join(f" that starts at ({x:.0f}, {y:.0f})" for x, y in clicks[:1])
        raise StudioError(f"the straight edge{start} cannot be used. {error}") from error
