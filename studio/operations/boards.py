"""Calibration boards to print."""

import math
import os
from dataclasses import replace
from pathlib import Path

from studio.calibration.board import Board, parse_board
from studio.formats.pdf import FOOT, MARGIN, PAPERS, draw_cells, draw_foot, paper_size, writing_pdf
from studio.runtime.errors import StudioError
from studio.runtime.files import check_suffix

SQUARE_STEP = 0.0005
SMALLEST_PRINTED = {"chessboard": 0.002, "ChArUco board": 0.005}


def print_board(board: Board | str, out: str | os.PathLike[str], *, paper: str = "A4") -> Board:
    """Write a PDF of the board at true size. Returns it with its square's size, which by default fills the page."""
    board, path = parse_board(board) if isinstance(board, str) else board, Path(out)
    check_suffix(path, [".pdf"])
    largest, (width, height) = _best_fit(board, paper)
    kind = "ChArUco board" if board.dictionary else "chessboard"
    square = board.square or max(largest, SMALLEST_PRINTED[kind])
    if square < SMALLEST_PRINTED[kind]:
        raise StudioError(f"To print well, a {kind} needs squares of at least {SMALLEST_PRINTED[kind] * 1000:g} mm.")
    if square > largest:
        larger = [name for name in PAPERS if _best_fit(board, name)[0] >= square]
        raise StudioError(
            f"A board with {board.columns}x{board.rows} inner corners and squares of {square * 1000:g} mm does not "
            f"fit on {paper.capitalize()}, which takes squares of up to {largest * 1000:g} mm."
            + (f" It fits on {larger[0]}." if larger else "")
        )
    board = replace(board, square=square)
    xs, ys, black = board.pattern()
    with writing_pdf(path, (width, height), f"Calibration board {board}") as page:
        across, down = (xs - (board.columns - 1) / 2) * square, (ys - (board.rows - 1) / 2) * square
        draw_cells(page, width / 2 + across, (height + FOOT) / 2 - down, black)
        draw_foot(page, f"--board {board}", "glue the sheet to something flat and stiff")
    return board


def _best_fit(board: Board, paper: str) -> tuple[float, tuple[float, float]]:
    """The largest square that fits, and the width and height of the page when it is turned to take it."""
    short, long = paper_size(paper)
    fits = []
    for width, height in ((short, long), (long, short)):
        room = min((width - 2 * MARGIN) / (board.columns + 1), (height - 2 * MARGIN - FOOT) / (board.rows + 1))
        fits.append((round(math.floor(room / SQUARE_STEP + 1e-6) * SQUARE_STEP, 6), (width, height)))
    return max(fits)
