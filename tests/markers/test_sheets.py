import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from studio.geometry.arrays import normalised
from studio.geometry.bending import FACING, ruled_shift, sheet_grid
from studio.geometry.pose import Pose
from studio.markers import ruled
from studio.markers.crumpled import Crumpled, Inextensibility, Relief, relief_stiffness
from studio.markers.edge_cue import EdgeCue
from studio.markers.orientations import described, rotations_of
from studio.markers.sheets import Flat, Stiffness
from studio.markers.splines import KNOTS, places_of
from studio.synthesis.markers import random_orientations
from studio.synthesis.paper import SHAPES, random_papers

KINDS = [
    (Flat, 0, Stiffness(np.eye(0))),
    (ruled.Ruled, ruled.STRIPS + 1, Stiffness(ruled.stiffness())),
    (Relief, KNOTS**2, Stiffness(relief_stiffness())),
    (Crumpled, 3 * KNOTS**2, Inextensibility()),
]


def random_sheets(kind, size, generator, distance=6.0):
    poses = Pose(
        Rotation.from_rotvec(generator.normal(0, 0.3, (2, 3))).as_matrix() @ FACING, np.array([[1, -1, distance]] * 2)
    )
    return kind(
        poses, generator.normal(0, 0.3 if kind is ruled.Ruled else 0.03, (2, size)), generator.normal(0, 0.1, 2)
    )


@pytest.mark.parametrize(("kind", "size", "prior"), KINDS)
def test_gradients_agree_with_differences(kind, size, prior):
    generator = np.random.default_rng(0)
    sheets, places = random_sheets(kind, size, generator), places_of(generator.uniform(-0.5, 0.5, (2, 30, 2)))
    rays = normalised(sheets.points(places) + generator.normal(0, 0.01, (2, 30, 3)))
    scales = generator.uniform(1, 3, (2, 30))
    edges = EdgeCue(places, rays, 600 * normalised(np.cross(rays, generator.normal(size=rays.shape))), scales, scales)
    for cue in (edges, prior):
        for direction in generator.normal(size=(4, 2, size + 7)):
            above, below = (cue.evaluate(sheets.moved(step * direction)).cost for step in (1e-7, -1e-7))
            expected = (cue.evaluate(sheets).gradient * direction).sum(1)
            assert (above - below) / 2e-7 == pytest.approx(expected, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(("kind", "size", "_"), KINDS)
def test_a_mirrored_sheet_looks_the_same_from_afar(kind, size, _):
    sheets = random_sheets(kind, size, np.random.default_rng(1), distance=1e4)
    own, mirrored = (each.points(places_of(np.stack([sheet_grid(5)] * 2))) for each in (sheets, sheets.mirrored()))
    assert own[..., :2] == pytest.approx(mirrored[..., :2], abs=1e-3)
    assert own[..., 2] - 1e4 == pytest.approx(1e4 - mirrored[..., 2], abs=1e-3)


def test_bending_keeps_lengths_along_the_paper():
    generator = np.random.default_rng(2)
    lines = np.linspace(*generator.uniform(-1, 1, (2, 8, 2)), 4000, axis=1)
    bent = np.pad(lines, ((0, 0), (0, 0), (0, 1))) + ruled_shift(
        lines, generator.uniform(0, 7, 8), generator.normal(0, 0.5, (8, 9)), 0.7
    )
    own, flat = (np.linalg.norm(np.diff(each, axis=1), axis=-1).sum(1) for each in (bent, lines))
    assert own == pytest.approx(flat, rel=1e-3)
    assert np.abs(bent[..., 2]).max() > 0.1


def test_a_bent_marker_has_the_axes_of_the_flat_one_that_fits_it():
    flat = np.pad(sheet_grid(9), ((0, 0), (0, 1)))
    for points in random_papers(SHAPES, np.random.default_rng(3)).points(flat[:, :2]):
        assert points[40] == pytest.approx(0)
        assert Rotation.align_vectors(points - points.mean(0), flat)[0].magnitude() < 1e-6


def test_an_orientation_survives_its_description():
    rotations = random_orientations(50, 1.3, np.random.default_rng(4))
    assert rotations_of(described(rotations)) == pytest.approx(rotations)
