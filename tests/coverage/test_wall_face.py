import numpy as np
import pytest

from studio.coverage.building import build_space
from studio.coverage.sightlines import Sightlines
from studio.coverage.venue import Shape, Venue
from studio.coverage.wall_face import wall_face

ROOT = 0.5**0.5


@pytest.fixture(scope="module", params=[0.25, 0.5])
def sightlines(request: pytest.FixtureRequest) -> Sightlines:
    """Two rooms with a wall at x = 4 between them. The second has a slanted corner."""
    outlines = ((0, 0), (10, 0), (10, 3), (7, 6), (0, 6), (0, 0)), ((4, 0), (4, 6))
    shapes = tuple(Shape("wall", outline, 0, 3, thickness=0.2) for outline in outlines)
    return Sightlines(build_space(Venue("plan", None, voxel_size=request.param, shapes=shapes), None))


@pytest.mark.parametrize(
    ("place", "point", "outward"),
    [
        ((2, 0.4), (2, 0.1), (0, 1)),
        ((2, -0.15), (2, 0.1), (0, 1)),
        ((3.97, 3), (3.9, 3), (-1, 0)),
        ((4.03, 3), (4.1, 3), (1, 0)),
        ((8.5, 4.5), (8.5 - 0.1 * ROOT, 4.5 - 0.1 * ROOT), (-ROOT, -ROOT)),
    ],
)
def test_the_nearer_face_that_looks_into_a_room_is_found(sightlines: Sightlines, place, point, outward) -> None:
    found = wall_face(sightlines, np.array([*place, 1.5]))
    np.testing.assert_allclose(found, [[*point, 1.5], [*outward, 0]], atol=1e-4)


@pytest.mark.parametrize("place", [(2, 3, 1.5), (-20, 3, 1.5)])
def test_far_from_walls_there_is_none(sightlines: Sightlines, place) -> None:
    assert wall_face(sightlines, np.array(place)) is None
