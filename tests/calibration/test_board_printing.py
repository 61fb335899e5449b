import numpy as np
import pypdfium2
import pytest

from studio import StudioError, print_board
from studio.calibration.board import parse_board
from studio.calibration.corners import find_corners

PIXELS_PER_METRE = 5000


@pytest.mark.parametrize(
    ("text", "paper", "square", "page_mm"),
    [
        ("chessboard:9x6", "A4", 0.0235, (297, 210)),
        ("chessboard:6x9:20mm", "letter", 0.02, (215.9, 279.4)),
        ("charuco:8x5:40mm:5X5_100:28mm", "A3", 0.04, (420, 297)),
    ],
)
def test_a_printed_board_is_found_at_its_true_size(tmp_path, text, paper, square, page_mm):
    board = print_board(text, tmp_path / "board.pdf", paper=paper)
    with pypdfium2.PdfDocument(tmp_path / "board.pdf") as document:
        page = document[0]
        size = np.array(page.get_size()) * 0.0254 / 72
        words = page.get_textpage().get_text_bounded().split()
        pixels = page.render(scale=PIXELS_PER_METRE * 0.0254 / 72, rev_byteorder=True).to_numpy().copy()
    assert board.square == square
    assert size * 1000 == pytest.approx(page_mm, abs=0.01)
    assert parse_board(words[words.index("--board") + 1]) == board
    indices, found = find_corners(pixels, board)
    assert len(indices) == len(board.corners)
    assert np.abs((found - found[0]) / PIXELS_PER_METRE - board.corners[:, :2]).max() < 3e-4
    ruler = np.flatnonzero(pixels[-round(0.0095 * PIXELS_PER_METRE), : round(0.113 * PIXELS_PER_METRE), 0] < 200)
    assert np.ptp(ruler) / PIXELS_PER_METRE == pytest.approx(0.1, abs=4e-4)


@pytest.mark.parametrize(
    ("text", "name", "paper", "message"),
    [
        ("chessboard:9x6:30mm", "board.pdf", "A4", r"up to 23\.5 mm\. It fits on A3"),
        ("charuco:40x40:5X5_1000", "board.pdf", "A5", "does not fit on A5"),
        ("chessboard:9x6:1mm", "board.pdf", "A4", "at least 2 mm"),
        ("chessboard:9x6", "board.pdf", "B7", "not a paper size"),
        ("chessboard:9x6", "board.png", "A4", r"must end in \.pdf"),
    ],
)
def test_what_cannot_be_printed_is_refused(tmp_path, text, name, paper, message):
    with pytest.raises(StudioError, match=message):
        print_board(text, tmp_path / name, paper=paper)
    assert not list(tmp_path.iterdir())
