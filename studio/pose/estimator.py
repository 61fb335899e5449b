"""From a mask to a pose: many starts refined briefly, the best few further, and the winner in full."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from studio.alignment.comparison import Comparison
from studio.alignment.evidence import Evidence, gather_evidence
from studio.alignment.placement import Placement
from studio.alignment.refine import Level, refine_level
from studio.alignment.view import Sighting, View
from studio.geometry.mesh import Mesh
from studio.geometry.pose import Pose
from studio.pose.ranking import confidence, score
from studio.pose.result import Fit, Step
from studio.pose.templates import Templates, distinct
from studio.rendering.context import opengl
from studio.rendering.model import Model
from studio.runtime.progress import Progress

COARSE = Level(size=32, detail=2.0, tolerances=(3, 2, 1.3), steps=2)
MIDDLE = Level(size=64, detail=2.0, tolerances=(3, 2, 1.5), steps=2, edges=0.5, colour=0.1)
FINE = Level(size=200, detail=2.0, tolerances=(3, 2), steps=2, edges=2, colour=0.1, patch=8)
STARTS, SHORTLIST = 48, 10
SAME_POSE = np.radians(10)


@dataclass
class Outcome:
    fits: list[Fit] = field(default_factory=list)
    history: list[Step] = field(default_factory=list)


class Estimator:
    """Finds one mesh in photos."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.model = mesh, Model(mesh)

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.model)

    def run(self, view, poses, level, measure=True):
        c = Comparison(self.model, view, len(poses))
        *_, p = refine_level(c, Placement(poses, self.mesh.centre), level)
        return p.camera_from_object, gather_evidence(c, p, detail=level.detail, tolerance=level.size / 64, patch=level.patch) if measure else None

    def search(self, sighting, progress) -> Outcome:
        out = Outcome()
        back = sighting.view_from_camera.inverse()
        with opengl():
            poses = self.templates.starts(sighting, STARTS)
            for level, keep in ((COARSE, SHORTLIST), (MIDDLE, 4), (FINE, 4)):
                progress.report("Refining", len(out.history) / 3)
                poses, e = self.run(sighting.view(level.size, 0.3, zoom=2), poses, level)
                order = np.argsort(-score(e))
                order = order[distinct(poses.rotation[order], SAME_POSE, keep)]
                out.fits = [Fit(back @ poses[i], float(confidence(e)[i]), float(e.dice[i]), float(e.colour_mse[i])) for i in order]
                out.history.append(Step(out.fits[0].camera_from_object, out.fits[0].dice, out.fits[0].colour_mse))
                progress.preview(out.history[-1])
                poses = poses[order]
        return out
