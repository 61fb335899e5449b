import pytest

from studio import Board, StudioError
from studio.calibration.board import parse_board


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("chessboard:9x6", Board(9, 6)),
        ("chessboard:9x6:0.025", Board(9, 6, 0.025)),
        (" Chessboard: 9 × 6 : 25 MM\n", Board(9, 6, 0.025)),
        ("chessboard:9X6:1in", Board(9, 6, 0.0254)),
        ("charuco:8x5:0.03:5X5_100", Board(8, 5, 0.03, "5X5_100")),
        ("charuco:8x5:3cm:DICT_4x4_50:22mm", Board(8, 5, 0.03, "4X4_50", 22 / 30)),
        ("charuco:8x5:aruco_original:0.6", Board(8, 5, None, "ARUCO_ORIGINAL", 0.6)),
    ],
)
def test_text_is_read_and_written(text, board):
    assert parse_board(text) == board
    assert parse_board(str(board)) == board


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not describe a board"),
        ("chessboard:9x6:nan", "does not describe a board"),
        ("chessboard:9x6:0,025", "does not describe a board"),
        ("chessboard:9x6:0.025:5X5_100", "does not describe a board"),
        ("charuco:8x5:0.03", "markers' family"),
        ("chessboard:9x6:25", "write 25mm"),
        ("chessboard:9x6:0", "not 0 m"),
        ("chessboard:2x6", "3 to 50"),
        ("chessboard:9x600", "3 to 50"),
        ("charuco:8x5:0.03:9X9_100", "no family"),
        ("charuco:12x12:0.03:4X4_50", "needs 84 markers"),
        ("charuco:8x5:0.03:5X5_100:0.03", "not 100%"),
    ],
)
def test_bad_text_is_explained(text, message):
    with pytest.raises(StudioError, match=message):
        parse_board(text)
