"""Where a ChArUco board lies, from its markers."""

from dataclasses import dataclass

import cv2
import numpy as np

from studio.calibration.board import MOST_CORNERS, Board
from studio.geometry.arrays import Floats, Indices, Mask, Pixels

_OUTLINE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
LEAST_AGREEMENT = 0.9


@dataclass(frozen=True, eq=False)
class Markers:
    """The markers of one family in a photo."""

    ids: Indices
    """(n,)"""
    outlines: Floats
    """(n, 4, 2), in pixels."""
    pairs: Indices
    """(k, 2): markers on squares that touch at a corner."""
    steps: Floats
    """(k, 2): from the first of each pair to the second, along the first one's axes, in marker sides."""

    @property
    def side(self) -> float:
        """As a share of a square's. Measured, because few people know it of their board."""
        return float(1 / np.median(np.abs(self.steps)))

    def agreeing(self, squares: Indices) -> Mask:
        """Which of the pairs (k,) lie as they would with each id on its entry of `squares` (ids, 2)."""
        known = self.ids < len(squares)
        first, second = squares[np.where(known, self.ids, 0)][self.pairs.T]
        return (second - first == np.sign(self.steps)).all(1) & known[self.pairs].all(1)

    def placed(self, board: Board) -> tuple[Floats, Floats] | None:
        """The markers' corners on the board, in squares, and in the photo; each (m, 2). None for another board."""
        layouts = [board.marker_squares(legacy=legacy) for legacy in (False, True)]
        squares = max(layouts, key=lambda layout: int(self.agreeing(layout).sum()))
        agreeing = self.agreeing(squares)
        if not agreeing.any() or agreeing.mean() < LEAST_AGREEMENT:
            return None
        used = np.unique(self.pairs[agreeing])
        places = squares[self.ids[used], None] - 0.5 + self.side * _OUTLINE
        return places.reshape(-1, 2), self.outlines[used].reshape(-1, 2)

    def board_size(self) -> tuple[int, int] | None:
        """The inner corners of the smallest board that has these markers."""
        for columns in range(3, MOST_CORNERS + 1):
            for rows in (MOST_CORNERS, MOST_CORNERS - 1):
                squares = Board(columns, rows).marker_squares(legacy=True)
                if (agreeing := self.agreeing(squares)).sum() > max(LEAST_AGREEMENT * len(agreeing), 3):
                    return columns, int(squares[self.ids[self.pairs[agreeing]], 1].max())
        return None


def find_markers(grey: Pixels, dictionary: str) -> Markers:
    settings = cv2.aruco.DetectorParameters()
    # The default takes a marker and the white square around it for the same candidate.
    settings.minMarkerDistanceRate = 0.03
    settings.minMarkerPerimeterRate = 40 / max(grey.shape)
    settings.adaptiveThreshWinSizeMin, settings.adaptiveThreshWinSizeMax = 7, 27
    settings.adaptiveThreshWinSizeStep = 20
    family = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{dictionary}"))
    found, ids, _ = cv2.aruco.ArucoDetector(family, settings).detectMarkers(grey)
    ids, first = np.unique(np.array([] if ids is None else ids, int), return_index=True)
    outlines = np.array(found, float).reshape(-1, 4, 2)[first]
    centres, axes = outlines.mean(1), _OUTLINE.T @ outlines
    steps = (centres - centres[:, None]) @ np.linalg.pinv(axes)
    # The mean of both markers' views cancels most of the perspective.
    steps = (steps - steps.swapaxes(0, 1)) / 2
    longer, shorter = np.abs(steps).max(-1), np.abs(steps).min(-1)
    diagonal = (shorter > 0.8) & (shorter > 0.6 * longer) & (longer < 4)
    pairs = np.argwhere(diagonal & (longer < 1.5 * longer[diagonal].min(initial=4)))
    return Markers(ids, outlines, pairs, steps[pairs[:, 0], pairs[:, 1]])
