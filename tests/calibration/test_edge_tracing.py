import cv2
import numpy as np
import pytest

from studio import Board, Camera, Pose, StudioError
from studio.calibration.tracing import trace_edge
from studio.synthesis.boards import photograph_board


def height(x):
    """Of an edge that bends by 40 pixels, and more on one side."""
    along = (x - 320) / 280
    return 150.3 + 20 * along + (40 + 6 * along) * along**2


def picture(steps, scale=1, noise=2.0):
    """Edges parallel to `height`, each given by its distance below it and its step in brightness."""
    y, x = (np.indices((360 * scale, 640 * scale), np.float32) + 0.5) / scale - 0.5
    grey = 110 + sum(step * ((y - height(x) - below) * scale + 0.5).clip(0, 1) for below, step in steps)
    grey = cv2.GaussianBlur(np.float32(grey + 0 * x), (0, 0), 0.8) + np.random.default_rng(0).normal(0, noise, x.shape)
    return np.dstack([grey.round().clip(0, 255).astype(np.uint8)] * 3)


CLICKS = np.array([[40, height(40) + 2], [600, height(600) - 2]])


@pytest.mark.parametrize(
    "steps",
    [[(0, 60)], [(0, -25)], [(0, 40), (9, 90)], [(0, 40), (-10, -90)], [(-1, -70), (1, 70)], [(-2, 70), (2, -70)]],
    ids=["edge", "faint", "stronger below", "stronger above", "dark line", "bright line"],
)
def test_a_bent_edge_is_followed(steps):
    x, y = trace_edge(picture(steps), CLICKS).T
    assert len(x) > 50
    assert np.abs(y - height(x)).max() < 0.25


def test_a_large_photo_is_measured_at_full_resolution():
    clicks = np.array([[300, height(300) + 1], *CLICKS])
    x, y = (trace_edge(picture([(0, 60)], scale=3), clicks * 3 + 1).T - 1) / 3
    assert len(x) > 50
    assert np.abs(y - height(x)).max() * 3 < 0.2


@pytest.mark.parametrize("gap", [(220, 420), (100, 300)])
def test_a_hidden_stretch_is_left_out_though_a_neighbour_shows(gap):
    pixels = picture([(0, 50), (8, 80)])
    pixels[:, slice(*gap)] = picture([(8, 80)])[:, slice(*gap)]
    x, y = trace_edge(pixels, CLICKS).T
    assert len(x) > 30
    assert not ((x > gap[0] + 3) & (x < gap[1] - 3)).any()
    assert np.abs(y - height(x)).max() < 0.3


def test_an_edge_whose_sides_swap_is_followed_through_a_fisheye_lens():
    board, camera = Board(9, 6), Camera.centred(230, 640, 480, fisheye=True)
    pose = Pose(np.eye(3), np.array([-4, -2.2, 3.0]))
    pixels = photograph_board(board, camera, pose, np.random.default_rng(0))
    rays = camera.rays(trace_edge(pixels, camera.project(pose.apply(board.corners[[0, 8]])).round()))
    assert len(rays) > 35
    assert np.abs(rays[:, 1] * 3 + 2.2).max() < 0.01


@pytest.mark.parametrize("grain", [1, 3, 8, 20])
def test_texture_is_no_edge(grain):
    specks = np.random.default_rng(grain).integers(0, 256, (360 // grain, 640 // grain, 3), np.uint8)
    with pytest.raises(StudioError, match="No clear edge"):
        trace_edge(cv2.resize(specks, (640, 360), interpolation=cv2.INTER_CUBIC), CLICKS)


@pytest.mark.parametrize(
    ("clicks", "message"),
    [
        (CLICKS + np.array([0, 25]), "No clear edge"),
        (CLICKS[:1], "2 to 60 points"),
        ([[5, 5], [9, 9]], "longer stretch"),
        ([[5, 5], [900, 9]], "outside the photo"),
        ([[5, 5], [np.nan, 9]], "outside the photo"),
        ([[5, 100], [200, 300], [400, 5], [600, 100]], "one straight edge"),
    ],
)
def test_bad_clicks_are_explained(clicks, message):
    with pytest.raises(StudioError, match=message):
        trace_edge(picture([(0, 60)]), clicks)
