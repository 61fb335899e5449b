"""From a mask to a pose: many starts refined briefly, the best few further, and the winner in full."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.evidence import Evidence, gather_evidence
from studio.alignment.pairs import PairCue
from studio.alignment.placement import Placement
from studio.alignment.refine import Level, refine_level
from studio.alignment.view import Sighting, bearings
from studio.geometry.arrays import Floats
from studio.geometry.box import Box
from studio.geometry.pairs import PointPair, pair_arrays
from studio.geometry.pose import Pose, about_centre
from studio.geometry.symmetry import Symmetries
from studio.pose.ranking import confidence, distinct, score
from studio.pose.result import Fit, Step, in_order
from studio.pose.spanning import Span
from studio.pose.support import Support, SupportCue, stances_of
from studio.pose.templates import Templates
from studio.rendering.context import opengl
from studio.rendering.model import Model
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.pose.network import PoseNetwork

COARSE = Level(size=32, margin=0.3, tolerances=(3, 2, 1.3), depth_change=0.015, patch=4)
WIDE = replace(COARSE, margin=0.5, tolerances=(8, 5, 3, 2, 1.3), depth_change=0.025)
"""For a start that the user gives, which may lie beside the mask."""
MIDDLE = Level(size=64, margin=0.2, tolerances=(3, 2, 1.5), depth_change=0.02, edges=0.5, colour=0.2, settling=3)
BRIEF = replace(MIDDLE, settling=1)
"""For a long shortlist, whose leader may well not be the winner."""
FINE = Level(size=200, margin=0.04, tolerances=(3, 2), depth_change=0.03, edges=1.5, colour=0.3, settling=3)
JUDGED_SIZE = 96
MOST_ZOOM = 2.0

STARTS, SHORTLIST, FINALISTS, OFFERED = 48, 10, 3, 5
SHORTLIST_GAP, FINALIST_GAP = 12.0, 2.0
"""How far behind the leader's score a pose may be and still go on."""
SAME_POSE = np.radians(10)
RENDERS = len(COARSE.tolerances + MIDDLE.tolerances + FINE.tolerances)
SYMMETRY_STEPS = 72
FEWEST_PIXELS = 16
SUPPORT_PULL, SUPPORT_BONUS = (40.0, 60.0), (5.0, 4.0)
"""For standing upright on a support and for touching it: the weights in a fit of the middle size, and in ranking."""
SHORT_OF_BOX, DOUBT_OF_SHORT = 35.0, 6.0
"""What a gap to the box of one side costs: in ranking, and in the logarithm of the confidence."""
PAIR_PULL = 0.3
"""A point pair pulls as hard as contour of this share of the object's side."""
PAIR_SLACK = 0.03
"""In ranking, the share of the object's side by which a pair may be expected to miss."""


@dataclass(frozen=True)
class Hints:
    """What is known besides the photo and the mask."""

    symmetries: Symmetries = Symmetries()  # noqa: RUF009
    pairs: tuple[PointPair, ...] = ()
    support: Support | None = None
    """What the object probably stands on, in the camera's frame."""
    box: Box | None = None
    """Drawn around all that the photo shows of it."""


NO_HINTS = Hints()


class Search:
    """One search for one mesh in one photo. Inside, poses are in the frame of the sighting's views."""

    def __init__(
        self,
        model: Model,
        templates: Callable[[], Templates],
        sighting: Sighting,
        hints: Hints,
        progress: Progress,
        *,
        trace: bool,
    ) -> None:
        if (pixels := np.count_nonzero(sighting.mask)) < FEWEST_PIXELS:
            problem = f"has only {pixels} pixels, too few to give a pose" if pixels else "is empty"
            raise StudioError(f"The mask {problem}. Mark the object with a box, a click or the brush.")
        self._model, self._templates, self._sighting = model, templates, sighting
        self._progress, self._trace, self._renders = progress, trace, 0
        self._hints, self._symmetries = hints, hints.symmetries.transforms(SYMMETRY_STEPS).rotation
        stands = hints.support is not None and len(stances_of(model.mesh).ups) > 0
        self._support = hints.support.turned(sighting.view_from_camera) if hints.support and stands else None
        self._span = hints.box and Span.of(hints.box, sighting)
        self.history: list[Step] = []

    def from_nothing(self, network: "PoseNetwork | None", *, refine: bool) -> list[Fit]:
        """The best fit and the runners-up. Without `refine`, the first poses as they come."""
        self._progress.report("Finding first poses", 0)
        if network is None:
            return self._from_starts([], STARTS, refine=refine)
        from studio.pose.network import network_starts

        return self._from_starts(
            [network_starts(network, self._model.mesh, self._sighting)], STARTS * refine, refine=refine
        )

    def from_guesses(self, camera_from_object: Pose, templates: int | None) -> list[Fit]:
        """Likewise from a stack of rough poses and this many templates. With None, the poses as they are."""
        guesses = self._sighting.view_from_camera @ camera_from_object
        return self._from_starts([guesses], templates or 0, refine=templates is not None)

    def _from_starts(self, starts: list[Pose], templates: int, *, refine: bool) -> list[Fit]:
        with opengl():
            if templates:
                known = self._symmetries, self._support, self._span
                starts = [*starts, self._templates().starts(self._sighting, templates, *known)]
            poses = Pose.stack(starts)
            if not refine:
                return self._judged(poses[:OFFERED])
            self._show(poses[0])
            poses, scores = self._ranked(poses, COARSE)
            close = int(np.count_nonzero(scores >= scores[0] - SHORTLIST_GAP))
            shortlist = poses[: np.clip(close, OFFERED, SHORTLIST)]
            poses, scores = self._ranked(shortlist, BRIEF if close > OFFERED else MIDDLE)
            close = min(int(np.count_nonzero(scores >= scores[0] - FINALIST_GAP)), FINALISTS)
            leads = scores[0] - scores[close:]
            if close == 1:
                finalists = self._refined(poses[:1], FINE)[0]
            else:
                finalists, scores = self._ranked(poses[:close], FINE)
                leads = np.append(leads, scores[0] - scores[1:])
            return self._judged(Pose.stack([finalists, poses[close:OFFERED]]), leads.min(initial=np.inf))

    def from_pose(self, camera_from_object: Pose, *, refine: bool) -> list[Fit]:
        """The fit from one start, or the best from a stack of them."""
        poses = Pose.stack([self._sighting.view_from_camera @ camera_from_object])
        if not np.isfinite(poses.matrix).all() or poses.apply(self._model.mesh.centre)[:, 2].min() <= 0:
            raise StudioError("The starting pose does not put the mesh in front of the camera.")
        with opengl():
            if refine:
                self._show(poses[0])
                # The start also competes as it is: the wide basin would lose a good one of a half-hidden object.
                poses = self._ranked(Pose.stack([poses, self._on_mask(poses[0])]), WIDE, rivals=poses)[0][:1]
                poses = self._refined(self._refined(poses, MIDDLE)[0], FINE)[0]
            return self._judged(poses[:1])

    def compared(self, camera_from_object: Pose) -> tuple[Pose, Floats]:
        """A stack of close starts after a brief refinement, best first and without repeats, and their scores."""
        with opengl():
            poses, scores = self._ranked(self._sighting.view_from_camera @ camera_from_object, MIDDLE)
        return self._sighting.view_from_camera.inverse() @ poses, scores

    def _refined(self, poses: Pose, level: Level) -> tuple[Pose, Comparison]:
        comparison = Comparison(self._model, self._sighting.view(level.size, level.margin, zoom=MOST_ZOOM), len(poses))
        pairs = self._pair_cues(comparison, comparison.view.blur / np.sqrt(PAIR_PULL * level.size))
        standing = self._support_cues(level.size / MIDDLE.size / comparison.view.blur)
        for placement in refine_level(comparison, self._placed(poses), level, *pairs, *standing):
            poses, self._renders = placement.camera_from_object, self._renders + 1
            self._progress.report("Refining", min(self._renders / RENDERS, 1))
            self._show(poses[0])
        return poses, comparison

    def _ranked(self, poses: Pose, level: Level, rivals: Pose | None = None) -> tuple[Pose, Floats]:
        """The poses after a level, best first and without repeats, and their scores. `rivals` join unrefined."""
        poses, comparison = self._refined(poses, level)
        if rivals is not None:
            poses = Pose.stack([poses, rivals])
            comparison = Comparison(self._model, comparison.view, len(poses))
        scores = score(self._evidence(comparison, poses, level.size, level.patch))
        for cue in self._pair_cues(comparison, PAIR_SLACK * level.size):
            scores -= cue.evaluate(self._placed(poses)).cost
        for standing in self._support_cues(1):
            scores += standing.standing(self._placed(poses)) @ SUPPORT_BONUS
        scores -= SHORT_OF_BOX * self._shortfall(poses)
        order = np.argsort(-scores, kind="stable")
        order = order[distinct(poses.rotation[order], SAME_POSE, len(order), self._symmetries)]
        return poses[order], scores[order]

    def _pair_cues(self, comparison: Comparison, pixels: float) -> list[PairCue]:
        """The cue of the pairs, if there are any, with a sigma in the view's pixels."""
        if not self._hints.pairs:
            return []
        points, places = pair_arrays(self._hints.pairs)
        rays = self._sighting.view_from_camera.apply(self._sighting.camera.rays(places))
        return [PairCue(points, rays, pixels / comparison.view.camera.fx)]

    def _support_cues(self, weight: float) -> list[SupportCue]:
        if self._support is None:
            return []
        return [SupportCue(self._support, stances_of(self._model.mesh), weight * np.array(SUPPORT_PULL))]

    def _shortfall(self, poses: Pose) -> Floats:
        return self._span.shortfall(self._model.mesh, poses) if self._span else np.zeros(len(poses))

    def _on_mask(self, pose: Pose) -> Pose:
        """The pose moved so that the mesh's bounding box in the view has the mask's middle and diagonal."""
        mesh = self._model.mesh
        own, wanted = (
            bearings(pose.apply(mesh.hull)),
            bearings(self._sighting.view_from_camera.apply(self._sighting.outline)),
        )
        zoom = np.linalg.norm(np.ptp(wanted, axis=0)) / np.linalg.norm(np.ptp(own, axis=0))
        centre = pose.apply(mesh.centre)
        bearing = wanted.mean(0) + zoom * (centre[:2] / centre[2] - own.mean(0))
        return about_centre(pose.rotation, np.append(bearing, 1) * max(centre[2] / zoom, mesh.radius), mesh.centre)

    def _judged(self, poses: Pose, lead: float = np.inf) -> list[Fit]:
        """Fits in the given order, all measured on one view. The first is `lead` ahead in score."""
        poses_in_camera = self._sighting.view_from_camera.inverse() @ poses
        view = self._sighting.view(JUDGED_SIZE, 0.05, including=poses_in_camera[0].apply(self._model.mesh.hull))
        evidence = self._evidence(Comparison(self._model, view, len(poses)), poses, JUDGED_SIZE)
        confidences = confidence(evidence, lead) * np.exp(-DOUBT_OF_SHORT * self._shortfall(poses))
        numbers = zip(confidences.tolist(), evidence.dice.tolist(), evidence.colour_mse.tolist(), strict=True)
        return in_order(Fit(poses_in_camera[index], *values) for index, values in enumerate(numbers))

    def _show(self, pose: Pose) -> None:
        if self._trace:
            evidence = self._evidence(self._monitor, Pose.stack([pose]), MIDDLE.size)
            in_camera = self._sighting.view_from_camera.inverse() @ pose
            self.history.append(Step(in_camera, float(evidence.dice[0]), float(evidence.colour_mse[0])))
            self._progress.preview(self.history[-1])

    @cached_property
    def _monitor(self) -> Comparison:
        """Steps are all measured here, so that a change of level does not show as a jump in their plot."""
        return Comparison(self._model, self._sighting.view(MIDDLE.size, COARSE.margin), 1)

    def _evidence(self, comparison: Comparison, poses: Pose, size: float, patch: int = MIDDLE.patch) -> Evidence:
        return gather_evidence(comparison, self._placed(poses), tolerance=size / MIDDLE.size, patch=patch)

    def _placed(self, poses: Pose) -> Placement:
        return Placement(poses, self._model.mesh.centre)
