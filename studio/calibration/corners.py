"""A board's corners in a photo: found in a reduced copy, and measured at full resolution."""

import math
from dataclasses import replace

import cv2
import numpy as np

from studio.calibration.board import DICTIONARIES, Board
from studio.calibration.charuco import Markers, find_markers
from studio.calibration.chessboard import Grid, find_grids
from studio.calibration.sampling import halvings
from studio.calibration.subpixel import refine_corners
from studio.geometry.arrays import Floats, Indices, Pixels
from studio.geometry.pyramid import rescaled
from studio.markers.dictionaries import standard_dictionary
from studio.runtime.errors import StudioError

SHORTEST_SEARCH, FIRST_SEARCH, LONGEST_SEARCH = 200, 1400, 4200
"""The longer side of the copies that are searched, in pixels."""
LEAST_SEEN = 0.7
"""Of a chessboard's corners."""
FEWEST_CHARUCO_CORNERS = 6


def find_corners(pixels: Pixels, board: Board) -> tuple[Indices, Floats]:
    """The corners that are seen, as indices (n,) into `board.corners`, and their pixels (n, 2).

    A chessboard must show all its rows and columns, though single corners may be hidden. Of the numberings that fit
    an ambiguous one, that with the origin nearest the top left is taken. Any part of a ChArUco board will do.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    levels = halvings(grey, SHORTEST_SEARCH)
    # Most boards show in a middling copy. Blurred ones need a smaller copy, and distant ones a larger.
    order = sorted(levels, key=lambda factor: (max(grey.shape) > FIRST_SEARCH * factor, factor))
    searched = {factor: levels[factor] for factor in order if max(grey.shape) <= LONGEST_SEARCH * factor} or levels
    if board.dictionary:
        return _charuco(grey, searched, board, board.dictionary)
    return _chessboard(grey, searched, board)


def _chessboard(grey: Pixels, levels: dict[int, Pixels], board: Board) -> tuple[Indices, Floats]:
    others: list[tuple[Grid, bool]] = []
    for factor, level in levels.items():
        for grid, whole in sorted(find_grids(level), key=lambda found: -len(found[0].places)):
            grid = replace(grid, pixels=rescaled(grid.pixels, factor))
            if sorted(grid.size) != sorted((board.columns, board.rows)) or not whole:
                others.append((grid, whole))
                continue
            if any(_overrules(other, grid) for other, _ in others):
                continue
            grid = _numbered(grid, board)
            corners, seen = refine_corners(grey, grid.places.astype(float), grid.pixels, _places(board), 0.3)
            if seen.mean() >= LEAST_SEEN:
                return np.flatnonzero(seen), corners[seen]
    wanted = f"No chessboard with {board.columns}x{board.rows} inner corners was found."
    if not others:
        raise StudioError(f"{wanted} The whole board must be in the photo, and in focus.")
    grid, whole = max(others, key=lambda found: (len(found[0].places), found[1]))
    columns, rows = sorted(grid.size, reverse=board.columns >= board.rows)
    if (columns + 1, rows + 1) == (board.columns, board.rows):
        advice = "Count the points where four squares meet, not the squares."
    elif columns > board.columns or rows > board.rows or (columns, rows) == (board.columns, board.rows):
        advice = "Check the board's size."
    else:
        advice = "Check the board's size, and that all of it is sharp and in plain view."
    raise StudioError(f"{wanted} The photo shows one with {'' if whole else 'more than '}{columns}x{rows}. {advice}")


def _overrules(other: Grid, grid: Grid) -> bool:
    """Whether `grid`, though of the size asked for, is not the board meant.

    It may be a piece of `other`, or a tiny likeness of it, as on a screen behind a board that was miscounted.
    """
    outline, own = (cv2.convexHull(each.pixels.astype(np.float32)) for each in (other, grid))
    if len(other.places) <= math.prod(grid.size):
        return False
    similar = np.abs(np.sort(other.size) - np.sort(grid.size)).max() <= 1
    dwarfed = similar and cv2.contourArea(outline) > 10 * cv2.contourArea(own)
    return bool(dwarfed or cv2.pointPolygonTest(outline, grid.pixels.mean(0), False) > 0)


def _numbered(grid: Grid, board: Board) -> Grid:
    turns = [grid]
    for _ in range(3):
        turns.append(turns[-1].turned())
    return min(
        (turn for turn in turns if turn.size == (board.columns, board.rows)),
        key=lambda turn: (not turn.black_first, turn.pixels[turn.places.sum(1).argmin()].sum()),
    )


def _charuco(grey: Pixels, levels: dict[int, Pixels], board: Board, dictionary: str) -> tuple[Indices, Floats]:
    views: list[Markers] = []
    for factor, level in levels.items():
        markers = find_markers(level, dictionary)
        views.append(replace(markers, outlines=rescaled(markers.outlines, factor)))
        if len(np.unique(markers.pairs)) >= 0.8 * len(board.marker_squares()):
            break
    markers = max(views, key=lambda view: len(view.pairs))
    if placed := markers.placed(board):
        places, wanted = placed[0], _places(board)
        near = np.flatnonzero(np.abs(wanted[:, None] - places).max(-1).min(1) < 1.5)
        # A marker's black frame is as symmetric about the corner as the squares are.
        corners, seen = refine_corners(grey, *placed, wanted[near], 0.5 - 0.45 * markers.side)
        if seen.sum() >= FEWEST_CHARUCO_CORNERS and np.linalg.matrix_rank(np.cov(wanted[near[seen]].T)) == 2:
            return near[seen], corners[seen]
        raise StudioError("Too few corners of the ChArUco board are clear. Show more of it, larger and in focus.")
    raise StudioError(
        f"No ChArUco board with {board.columns}x{board.rows} inner corners and {dictionary} markers was found. "
        + _other_charuco(next(iter(levels.values())), markers)
    )


def _other_charuco(grey: Pixels, markers: Markers) -> str:
    if size := markers.board_size():
        return f"The markers fit one with {size[0]}x{size[1]}. Count the points where four squares meet."
    for name in DICTIONARIES:
        if len(standard_dictionary(name)) > 250 and find_markers(grey, name).board_size():
            return f"The photo shows one with {name.removesuffix('_1000')} markers."
    return "Its markers must be large and sharp enough to read."


def _places(board: Board) -> Floats:
    """The corners in squares, (n, 2)."""
    return replace(board, square=None).corners[:, :2]
