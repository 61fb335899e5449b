import numpy as np
import pytest
import trimesh

from studio.alignment.comparison import Comparison
from studio.alignment.cues import colour_cue, edge_cue, silhouette_cue
from studio.alignment.pairs import PairCue
from studio.alignment.placement import Placement, PosePrior
from studio.alignment.view import Sighting
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose
from studio.rendering.model import Model
from studio.synthesis.sample import photograph

PIXEL = np.array([0.015, 0.015, 0.015, 0.001, 0.001, 0.008])
"""Steps that each move the mesh by about a pixel of the view."""
POINTS = np.random.default_rng(0).normal(0, 0.05, (5, 3))
CUES = {
    "silhouette": lambda comparison: silhouette_cue(comparison, tolerance=30),
    "edges": lambda comparison: edge_cue(comparison, tolerance=30),
    "colour": lambda comparison: colour_cue(comparison, patch=8, noise=0.1),
    "pairs": lambda comparison: PairCue(POINTS, comparison.rendered.camera_from_object[0].apply(POINTS), 0.01),
    "prior": lambda comparison: PosePrior(comparison.rendered, PIXEL[None]),
}
SLACK = {"silhouette": 0.1, "edges": 0.01, "colour": 0.05, "pairs": 0.01, "prior": 0.01}
"""The mask's distance has smoothed derivatives, and Gauss–Newton leaves out terms that grow with the residual."""


@pytest.fixture(scope="module")
def comparison():
    """A ball with soft blotches: across a sharp edge, differences and derivatives cannot agree."""
    ball = trimesh.creation.icosphere(4, 0.08).vertices * [1, 0.7, 0.8] + [0, 0, 0.065]
    colours = (140 + 90 * np.sin(ball @ np.random.default_rng(0).normal(0, 50, (3, 3)))).astype(np.uint8)
    mesh = Mesh((Part(ball, trimesh.creation.icosphere(4).faces, colours),))
    scene = photograph(mesh, np.random.default_rng(0))
    view = Sighting(scene.pixels, scene.camera, scene.mask).view(160, 0.1)
    comparison = Comparison(Model(mesh), view, 1)
    truth = Placement(Pose.stack([view.view_from_camera @ scene.camera_from_object]), mesh.centre)
    comparison.render(truth, edges=True, shade=True)
    return comparison


def differences(function, placement):
    """Central differences along each parameter, in units of PIXEL."""
    steps = np.diag(0.25 * PIXEL)[:, None]
    return np.array([function(placement.moved(step)) - function(placement.moved(-step)) for step in steps]) / 0.5


@pytest.mark.parametrize("name", CUES)
@pytest.mark.parametrize("seed", range(3))
def test_gradients_match_finite_differences(comparison, name, seed):
    cue = CUES[name](comparison)
    placement = comparison.rendered.moved(np.random.default_rng(seed).normal(0, 0.3, (1, 6)) * PIXEL)
    expected = differences(lambda there: cue.evaluate(there).cost[0], placement)
    found = cue.evaluate(placement).gradient[0] * PIXEL
    assert np.linalg.norm(found - expected) < SLACK[name] * np.linalg.norm(expected)


@pytest.mark.parametrize("name", CUES)
def test_hessians_match_finite_differences_at_the_truth(comparison, name):
    cue = CUES[name](comparison)
    expected = differences(lambda there: cue.evaluate(there).gradient[0] * PIXEL, comparison.rendered)
    found = cue.evaluate(comparison.rendered).hessian[0] * PIXEL * PIXEL[:, None]
    assert np.linalg.norm(found - expected) < SLACK[name] * np.linalg.norm(expected)


def test_shader_sums_match_numpy(comparison):
    view, fitted = comparison.view, comparison.read_fitted()[0]
    drawn = fitted[..., 3]
    assert comparison.overlap.drawn[0] == drawn.sum()
    dice = 2 * (drawn * view.mask).sum() / (drawn.sum() + view.mask.sum())
    assert comparison.overlap.dice[0] == pytest.approx(dice, abs=0.005)
    inner = view.distance < -2
    assert fitted[inner, :3].mean(0) == pytest.approx(view.colours[inner].mean(0), abs=0.015)
    assert comparison.overlap.light[0, 2] < -0.1, "the sample's lamp is above the object"
