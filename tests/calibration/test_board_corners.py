from dataclasses import replace

import cv2
import numpy as np
import pytest

from studio import Board, Camera, Pose, StudioError
from studio.calibration.corners import find_corners
from studio.synthesis.boards import photograph_board

CAMERA = Camera.centred(600, 640, 480)
CHESSBOARD, CHARUCO = Board(9, 6, 0.025), Board(8, 5, 0.025, "5X5_100")


def photograph(board, camera=CAMERA, distance=0.42, tilt=0.5, roll=0.3, aside=0.0, **looks):
    """A photo, and the true pixels of the corners."""
    rotation = cv2.Rodrigues(np.array([0.8, 0.6, 0]) * tilt)[0] @ cv2.Rodrigues(np.array([0, 0, roll]))[0]
    pose = Pose(rotation, [aside, 0, distance] - rotation @ board.corners.mean(0))
    pixels = photograph_board(board, camera, pose, np.random.default_rng(0), **looks)
    return pixels, camera.project(pose.apply(board.corners))


def errors(pixels, truth, board):
    indices, found = find_corners(pixels, board)
    return np.linalg.norm(found - truth[indices], axis=1)


@pytest.mark.parametrize(
    ("view", "limit"),
    [
        ({}, 0.02),
        ({"tilt": 1.2}, 0.04),
        ({"camera": Camera.centred(230, 640, 480, fisheye=True), "distance": 0.1}, 0.05),
        ({"camera": replace(CAMERA, distortion=(-0.3, 0.1))}, 0.02),
        ({"blur": 3.5}, 0.04),
        ({"camera": Camera.centred(1500, 1800, 1200), "distance": 4.0}, 0.04),
        ({"camera": Camera.centred(1500, 1801, 1203)}, 0.02),
        ({"shading": 0.85, "noise": 5}, 0.06),
        ({"margin": 0.0}, 0.02),
    ],
)
def test_every_corner_of_a_chessboard_is_precise(view, limit):
    found = errors(*photograph(CHESSBOARD, **view), CHESSBOARD)
    assert len(found) == 54
    assert np.sqrt(np.mean(found**2)) < limit


@pytest.mark.parametrize("board", [CHESSBOARD, Board(6, 7, 0.025), Board(5, 8, 0.025), CHARUCO])
@pytest.mark.parametrize("roll", [1.4, 3.0, 4.9])
def test_the_origin_stays_on_the_same_corner(board, roll):
    assert errors(*photograph(board, roll=roll), board).max() < 0.1


def test_an_ambiguous_board_is_numbered_from_the_top_left():
    board = Board(8, 6, 0.025)
    pixels, truth = photograph(board, roll=3.0)
    assert errors(pixels, truth[::-1], board).max() < 0.1


@pytest.mark.parametrize("board", [CHESSBOARD, CHARUCO])
def test_hidden_corners_are_left_out(board):
    pixels, truth = photograph(board)
    cv2.circle(pixels, truth[21].astype(int).tolist(), 38, (190, 140, 120), cv2.FILLED)
    indices, found = find_corners(pixels, board)
    assert 21 not in indices
    assert len(indices) > 0.75 * len(truth)
    assert np.abs(found - truth[indices]).max() < 0.2


@pytest.mark.parametrize(
    ("board", "asked", "message"),
    [
        (CHESSBOARD, Board(10, 7), "one with 9x6. Count the points"),
        (CHESSBOARD, Board(8, 6), "one with 9x6"),
        (CHESSBOARD, Board(3, 4), "one with 6x9"),
        (CHESSBOARD, CHARUCO, "No ChArUco board"),
        (CHARUCO, replace(CHARUCO, columns=9, rows=6), "one with 8x5"),
        (CHARUCO, replace(CHARUCO, columns=5, rows=8), "one with 8x5"),
        (CHARUCO, replace(CHARUCO, dictionary="4X4_50"), "5X5 markers"),
    ],
)
def test_another_board_is_named(board, asked, message):
    with pytest.raises(StudioError, match=message):
        find_corners(photograph(board)[0], asked)


def test_a_tiny_board_in_the_background_does_not_hide_a_miscount():
    pixels, small = photograph(CHESSBOARD)[0], Board(8, 6, 0.025)
    pixels[:90, -120:] = photograph(small, Camera.centred(110, 120, 90))[0]
    assert len(find_corners(pixels[:90, -120:], small)[0]) == 48
    with pytest.raises(StudioError, match="one with 9x6"):
        find_corners(pixels, small)


def test_a_grid_inside_a_larger_board_is_refused():
    pixels, truth = photograph(CHESSBOARD)
    for corner in truth[8::9]:
        cv2.circle(pixels, corner.astype(int).tolist(), 11, (128, 128, 128), cv2.FILLED)
    with pytest.raises(StudioError, match="more than 8x6"):
        find_corners(pixels, Board(8, 6))


@pytest.mark.parametrize("board", [CHESSBOARD, CHARUCO])
@pytest.mark.parametrize("size", [(1, 1), (3, 9000), (300, 400)])
def test_a_photo_without_a_board_is_refused(board, size):
    with pytest.raises(StudioError, match="was found"):
        find_corners(np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8), board)


@pytest.mark.parametrize("aside", [-0.21, 0.21])
def test_a_charuco_board_may_leave_the_photo(aside):
    found = errors(*photograph(CHARUCO, aside=aside), CHARUCO)
    assert 12 < len(found) < 35
    assert found.max() < 0.15


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize("columns", [7, 8])
@pytest.mark.parametrize("marker", [0.5, 0.8])
def test_boards_drawn_by_opencv_are_read_without_bias(legacy, columns, marker):
    drawn = cv2.aruco.CharucoBoard(
        (columns + 1, 6), 1, marker, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_100)
    )
    drawn.setLegacyPattern(legacy)
    grey = np.pad(drawn.generateImage((60 * (columns + 1), 360)), 20, constant_values=255)
    board = Board(columns, 5, None, "5X5_100")
    found = errors(np.dstack([grey] * 3), board.corners[:, :2] * 60 + 79.5, board)
    assert len(found) == 5 * columns
    assert found.max() < 0.03
